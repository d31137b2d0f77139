%% A handler that picks out badarg has a stack trace taken only for the errors that it passes on.
-module(untraced_badarg).
-export([inputs/0, f/1]).

inputs() -> [["x"]].

f(Text) ->
    try list_to_integer(Text) catch error:badarg -> none end.

%| b0(v0):
%|   v1 = Helper erlang:list_to_integer/1 v0 catch v2, v3, v4 untraced -> b1()
%|   Return v1
%| b1():
%|   Unless SameWord v2, error -> exit(v3, v4)
%|   Unless SameWord v3, badarg -> exit(v3, v4)
%|   Return none
