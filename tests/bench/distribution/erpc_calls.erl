%% Round trips between two nodes: one process calls a function on the other node with erpc, and waits for each result.
%% Size: calls.
-module(erpc_calls).
-export([main/1]).

-define(SIZE, 10000).

-include("two_nodes.hrl").

main([]) -> on_two_nodes(?SIZE);
main([Size]) -> on_two_nodes(list_to_integer(Size)).

job(Other, Size) ->
    lists:foldl(fun(Number, Sum) -> erpc:call(Other, lists, sum, [[Number, Sum]]) end, 0, lists:seq(1, Size)).
