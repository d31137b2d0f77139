%% Two visitors count themselves in a table, and one visit can be lost. An ordinary run never shows that, but
%% `clause golden --seeds 100 examples/race.erl` does. The cure is ets:update_counter/3.
-module(race).
-export([main/1]).

main(_) ->
    Table = ets:new(counters, [public]),
    ets:insert(Table, {visits, 0}),
    Visitors = [spawn_monitor(fun() -> visit(Table) end) || _ <- [first, second]],
    [
        receive
            {'DOWN', Monitor, process, Pid, normal} -> ok
        end
     || {Pid, Monitor} <- Visitors
    ],
    io:format("visits: ~b~n", [ets:lookup_element(Table, visits, 2)]).

visit(Table) ->
    Visits = ets:lookup_element(Table, visits, 2),
    ets:insert(Table, {visits, Visits + 1}).
