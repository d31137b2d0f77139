%% Small messages between two nodes: four processes each send a stream of short tuples to a partner on the other node,
%% which answers every one. A sender has at most a hundred unanswered.
%% Size: messages in each direction.
-module(small_messages).
-export([main/1]).

-define(SIZE, 400000).
-define(PAIRS, 4).
-define(WINDOW, 100).

-include("two_nodes.hrl").

main([]) -> on_two_nodes(?SIZE);
main([Size]) -> on_two_nodes(list_to_integer(Size)).

job(Other, Size) ->
    Pairs = [spawn_monitor(fun() -> exit({sum, stream(Other, Size div ?PAIRS)}) end) || _ <- lists:seq(1, ?PAIRS)],
    lists:sum([receive {'DOWN', Monitor, process, _, {sum, Sum}} -> Sum end || {_, Monitor} <- Pairs]).

stream(Other, Count) -> exchange(spawn_link(Other, fun answer/0), Count, 0, 0).

exchange(_Partner, 0, 0, Sum) ->
    Sum;
exchange(Partner, Left, Unanswered, Sum) when Left > 0, Unanswered < ?WINDOW ->
    Partner ! {order, self(), Left, <<"widget">>, [urgent, {quantity, 3}]},
    exchange(Partner, Left - 1, Unanswered + 1, Sum);
exchange(Partner, Left, Unanswered, Sum) ->
    receive
        {accepted, Number} -> exchange(Partner, Left, Unanswered - 1, Sum + Number)
    end.

answer() ->
    receive
        {order, From, Number, _, _} -> From ! {accepted, Number}
    end,
    answer().
