%% The operator +X is X + 0, unlike the function erlang:'+'/1: it turns -0.0 into 0.0.
-module(unary_plus).
-export([main/1, plus/1, in_guard/1, id/1]).

-include("../helpers/results.hrl").

main(_) ->
    Zero = binary_to_float(?MODULE:id(<<"-0.0">>)),
    [?MODULE:plus(N) || N <- lists:seq(1, 500)],
    [io:format("~p~n", [{?MODULE:plus(X), ?MODULE:in_guard(X)}]) || X <- [Zero, -1.5, -7, 1 bsl 64]],
    io:format("~p~n", [apply(erlang, ?MODULE:id('+'), [Zero])]),
    io:format("~p~n", [?MODULE:in_guard(a)]),
    try
        ?MODULE:plus(a)
    catch
        error:Reason:Trace -> io:format("~p ~p~n", [Reason, lists:sublist(tuple_to_list(hd(Trace)), 3)])
    end.

plus(X) -> +X.

in_guard(X) when +X =:= X -> same;
in_guard(_) -> other.
