%% A handler that never reads the stack trace has none taken.
-module(untraced_throw).
-export([inputs/0, f/1]).

inputs() -> [[a]].

f(Value) ->
    try throw(Value) catch throw:Thrown -> Thrown end.

%| b0(v0):
%|   Helper erlang:throw/1 v0 catch v1, v2, v3 untraced -> b1()
%|   Unreachable
%| b1():
%|   Unless SameWord v1, throw -> b2()
%|   Return v2
%| b2():
%|   Helper reraise v3, v2
%|   Unreachable
