%% A float stays unboxed from one turn of a loop to the next.
-module(float_loop).
-export([inputs/0, f/2]).

inputs() -> [[5, 1.5]].

f(0, Value) -> Value;
f(Count, Value) -> f(Count - 1, Value * 1.5).

%| b0(v0, v1):
%|   If SameWord v0, 0 -> b1()
%|   Unless Is small v0 -> exit(v0, v1)
%|   v2 = Subtract v0, 1 -> exit(v0, v1)
%|   f3 = Unbox v1 -> exit(v2, v1)
%|   f4 = FloatMultiply f3, 1.500000
%|   Unless IsFinite f4 -> exit(v2, f3)
%|   Goto -> b2(v2, f4)
%| b1():
%|   Return v1
%| b2(v5, f6):
%|   If Exhausted -> b3()
%|   If SameWord v5, 0 -> b4()
%|   v7 = Subtract v5, 1 -> exit(v5, f6)
%|   f8 = FloatMultiply f6, 1.500000
%|   Unless IsFinite f8 -> exit(v7, f6)
%|   Goto -> b2(v7, f8)
%| b3(): cold
%|   v9 = Box f6
%|   TailCall self v5, v9
%| b4():
%|   v10 = Box f6
%|   Return v10
