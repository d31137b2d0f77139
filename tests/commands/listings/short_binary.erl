%% A short binary is written in line.
-module(short_binary).
-export([inputs/0, f/2]).

inputs() -> [[1, 2]].

f(Tag, Length) -> <<Tag:4, 0:4, Length:16>>.

%| b0(v0, v1):
%|   Unless Is small v0 -> exit(v0, v1)
%|   v2 = ShiftLeft v0, 4
%|   v3 = And 15, 0
%|   v4 = Or v2, v3
%|   Unless Is small v1 -> exit(v0, v1)
%|   Reserve 3
%|   v5 = Build header/2, 24, 0
%|   WriteBits v5, v4
%|   WriteBits v5, v1
%|   Return v5
