%% On one scheduler, a new process has started by the time that a call which its parent then makes is served.
-module(child_starts_first).
-export([main/1]).

main(_) ->
    erlang:system_flag(schedulers_online, 1),
    Server = spawn_link(fun serve/0),
    io:format("~p~n", [lists:usort([sees_child(Server) || _ <- lists:seq(1, 100)])]).

sees_child(Server) ->
    timer:sleep(1),
    Table = ets:new(marks, [public]),
    spawn(fun() -> ets:insert(Table, {started}) end),
    Server ! {self(), Table},
    receive
        {seen, IsThere} -> IsThere
    end.

serve() ->
    receive
        {From, Table} -> From ! {seen, ets:member(Table, started)}
    end,
    serve().
