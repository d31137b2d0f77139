%% Floats stay in registers from one operation to the next, and only the last result is tested for overflow.
-module(unboxed_floats).
-export([inputs/0, f/2]).

inputs() -> [[1.5, 2.5]].

f(X, Y) -> math:sqrt(X * X + Y * Y).

%| b0(v0, v1):
%|   f2 = Unbox v0 -> exit(v0, v1)
%|   f3 = FloatMultiply f2, f2
%|   f4 = Unbox v1 -> exit(v0, v1)
%|   f5 = FloatMultiply f4, f4
%|   f6 = FloatAdd f3, f5
%|   f7 = FloatRoot f6
%|   Unless IsFinite f7 -> exit(v0, v1)
%|   v8 = Box f7
%|   Return v8
