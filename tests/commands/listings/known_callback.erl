%% A call by name that has had one target is inlined.
-module(known_callback).
-export([inputs/0, f/1, name/0]).

inputs() -> [[?MODULE]].

f(Module) -> {Module:name()}.

name() -> known.

%| b0(v0):
%|   Unless SameWord v0, known_callback -> exit(v0)
%|   If FlagSet -> exit(v0)
%|   Reserve 2
%|   v1 = Build header/1, known
%|   Return v1
