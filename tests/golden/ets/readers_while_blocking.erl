%% Readers of a read_concurrency table leave it free, though the schedulers that are online change under them.
%% no-gc-stress: it needs busy readers
-module(readers_while_blocking).
-export([main/1]).

-include("../helpers/results.hrl").

main(_) ->
    Table = ets:new(table, [public, {read_concurrency, true}]),
    ets:insert(Table, {key, lists:seq(1, 200)}),
    [spawn(fun Read() -> ets:lookup(Table, key), Read() end) || _ <- lists:seq(1, 4)],
    Change = fun(Count) ->
        timer:sleep(2),
        erlang:system_flag(multi_scheduling, block),
        erlang:system_flag(multi_scheduling, unblock),
        timer:sleep(2),
        erlang:system_flag(schedulers_online, erlang:system_flag(schedulers_online, 1)),
        ets:insert(Table, {Count})
    end,
    lists:foreach(Change, lists:seq(1, 20)),
    fact("rows", ets:info(Table, size)).
