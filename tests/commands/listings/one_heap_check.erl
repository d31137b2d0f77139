%% Several objects share one check of the heap.
-module(one_heap_check).
-export([inputs/0, f/2]).

inputs() -> [[a, b]].

f(Left, Right) -> {[Left], {Right}}.

%| b0(v0, v1):
%|   Reserve 7
%|   v2 = Build v0, []
%|   v3 = Build header/1, v1
%|   v4 = Build header/2, v2, v3
%|   Return v4
