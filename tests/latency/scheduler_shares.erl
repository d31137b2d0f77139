%% Counts the messages that each scheduler handles while all processes send to all, to show that the work stays spread.
%% Usage: clause-vm --schedulers 32 tests/latency/scheduler_shares.erl
-module(scheduler_shares).
-export([main/1]).

-define(PROCESSES, 256).
-define(TOKENS_EACH, 16).
-define(HOPS, 2500).

main([]) ->
    Counts = counters:new(erlang:system_info(schedulers), [write_concurrency]),
    Main = self(),
    Members = [spawn_link(fun() -> join(Main, Counts) end) || _ <- lists:seq(1, ?PROCESSES)],
    [Member ! {members, list_to_tuple(Members)} || Member <- Members],
    Tokens = [Member ! {hops_left, ?HOPS} || Member <- Members, _ <- lists:seq(1, ?TOKENS_EACH)],
    [receive arrived -> ok end || _ <- Tokens],
    Handled = [counters:get(Counts, Scheduler) || Scheduler <- lists:seq(1, erlang:system_info(schedulers))],
    Shares = lists:sort([100 * Count / lists:sum(Handled) || Count <- Handled]),
    io:format("messages by scheduler: ~w~nshares from ~.1f% to ~.1f%~n", [Handled, hd(Shares), lists:last(Shares)]).

join(Main, Counts) ->
    receive {members, Members} -> pass_on(Main, Members, Counts) end.

pass_on(Main, Members, Counts) ->
    receive
        {hops_left, 0} -> Main ! arrived;
        {hops_left, Hops} -> element(rand:uniform(?PROCESSES), Members) ! {hops_left, Hops - 1}
    end,
    counters:add(Counts, erlang:system_info(scheduler_id), 1),
    pass_on(Main, Members, Counts).
