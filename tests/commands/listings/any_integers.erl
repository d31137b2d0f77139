%% Arithmetic that has seen a big integer falls back to the builtin.
-module(any_integers).
-export([inputs/0, f/2]).

inputs() -> [[1 bsl 70, 2]].

f(Left, Right) -> Left + Right.

%| b0(v0, v1):
%|   v2 = Add any v0, v1
%|   Return v2
