%% Recursion over a tree uses the processor's calls.
-module(tree_recursion).
-export([inputs/0, f/1]).

inputs() -> [[{{a, b}, c}]].

f({Left, Right}) -> {f(Right), f(Left)};
f(Leaf) -> Leaf.

%| b0(v0):
%|   Unless HasHeader/2 v0 -> b3()
%|   v1 = Load[1] v0
%|   v2 = Load[2] v0
%|   Unless HasHeader/2 v2 -> b1(v2)
%|   v3 = Load[1] v2
%|   v4 = Load[2] v2
%|   v5 = Call self v4
%|   v6 = Call self v3
%|   Reserve 3
%|   v7 = Build header/2, v5, v6
%|   Goto -> b1(v7)
%| b1(v8):
%|   Unless HasHeader/2 v1 -> b2(v1)
%|   v9 = Load[1] v1
%|   v10 = Load[2] v1
%|   v11 = Call self v10
%|   v12 = Call self v9
%|   Reserve 3
%|   v13 = Build header/2, v11, v12
%|   Goto -> b2(v13)
%| b2(v14):
%|   Reserve 3
%|   v15 = Build header/2, v8, v14
%|   Return v15
%| b3():
%|   Return v0
