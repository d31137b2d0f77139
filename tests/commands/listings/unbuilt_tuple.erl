%% A tuple that an inlined function returns only to be matched is never built.
-module(unbuilt_tuple).
-export([inputs/0, f/1, first/1]).

inputs() -> [[[a, b]]].

f(List) ->
    {ok, Head} = ?MODULE:first(List),
    Head.

first([Head | _]) -> {ok, Head};
first([]) -> error.

%| b0(v0):
%|   If FlagSet -> exit(v0)
%|   Unless Is cons v0 -> b1()
%|   v1 = Load[0] v0
%|   Return v1
%| b1(): cold
%|   Unless Is nil v0 -> exit(v0)
%|   Goto -> exit()
