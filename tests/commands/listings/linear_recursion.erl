%% Recursion along a list jumps, and is unrolled once.
-module(linear_recursion).
-export([inputs/0, f/1]).

inputs() -> [[[1, 2, 3, 4, 5]]].

f([Head | Tail]) -> [{Head} | f(Tail)];
f([]) -> [].

%| b0(v0):
%|   Unless Is cons v0 -> b3()
%|   v1 = Load[0] v0
%|   v2 = Load[1] v0
%|   Unless Is cons v2 -> b1()
%|   v3 = Load[0] v2
%|   v4 = Load[1] v2
%|   v5 = LinearCall self v4
%|   Reserve 4
%|   v6 = Build header/1, v3
%|   v7 = Build v6, v5
%|   Goto -> b2(v7)
%| b1():
%|   Unless Is nil v2 -> exit(v1, v2)
%|   Goto -> b2(v2)
%| b2(v8):
%|   Reserve 4
%|   v9 = Build header/1, v1
%|   v10 = Build v9, v8
%|   Return v10
%| b3():
%|   Unless Is nil v0 -> exit(v0)
%|   Return v0
