%% A clause that has never run is not compiled, and leaves for the interpreter.
-module(unvisited_steps).
-export([inputs/0, f/1]).

inputs() -> [[first]].

f(first) -> 1;
f(Other) -> lists:seq(1, length(Other)).

%| b0(v0):
%|   Unless SameWord v0, first -> exit(v0)
%|   Return 1
