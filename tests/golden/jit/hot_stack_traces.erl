%% A trace is the same whether its frames are interpreted, native or inlined.
-module(hot_stack_traces).
-export([main/1, walk/2, leaf/1, middle/1, outer/1]).

main(_) ->
    show(fun() -> walk(3, 0) end),
    show(fun() -> outer(0) end),
    [{walk(3, 1), outer(1)} || _ <- lists:seq(1, 500)],
    show(fun() -> walk(3, 0) end),
    show(fun() -> outer(0) end).

show(Fun) ->
    try Fun()
    catch error:Reason:Trace ->
        Places = [{Name, proplists:get_value(line, Where)}
                  || {?MODULE, Name, _, Where} <- Trace, lists:member(Name, [walk, leaf, middle, outer])],
        io:format("~w ~w~n", [Reason, Places])
    end.

%% Recursion through one call is one entry, but another call on the same line has its own.
walk(0, _) -> 0;
walk(N, Last) -> ?MODULE:leaf(N - 1 + Last) + walk(N - 1, Last).

leaf(N) -> 6 div N.
middle(N) -> leaf(N) + 1.
outer(N) -> [middle(N)].
