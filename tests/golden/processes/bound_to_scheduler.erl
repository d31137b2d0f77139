%% A process runs on the scheduler that it is bound to, and all run on the first while multi_scheduling is blocked.
-module(bound_to_scheduler).
-export([main/1]).

-include("../helpers/results.hrl").

main(_) ->
    Online = erlang:system_info(schedulers_online),
    Numbers = lists:seq(1, Online),
    fact("bound at the spawn", schedulers_seen([[{scheduler, N}] || N <- Numbers]) =:= [[N] || N <- Numbers]),
    Moves = [{process_flag(scheduler, N), erlang:system_info(scheduler_id)} || N <- Numbers],
    fact("moved by the flag", Moves =:= [{N - 1, N} || N <- Numbers]),
    IsLate = fun(N) -> process_flag(scheduler, N) > 0 andalso erlang:system_info(scheduler_id) =/= N end,
    fact("not yet moved, in hot code", [N || _ <- lists:seq(1, 500), N <- Numbers, IsLate(N)]),
    fact("set free", process_flag(scheduler, 0) =:= Online),
    show("no such scheduler", fun() -> process_flag(scheduler, erlang:system_info(schedulers) + 1) end),
    erlang:system_flag(multi_scheduling, block),
    fact("while blocked", lists:usort(schedulers_seen(lists:duplicate(4 * Online, [])))),
    fact("state", erlang:system_info(schedulers_state) =:= {erlang:system_info(schedulers), Online, 1}),
    erlang:system_flag(multi_scheduling, unblock),
    fact("afterwards", schedulers_seen([[{scheduler, Online}]]) =:= [[Online]]).

schedulers_seen(OptionLists) ->
    Work = fun() -> exit(lists:usort([erlang:system_info(scheduler_id) || _ <- lists:seq(1, 5000)])) end,
    Monitors = [element(2, spawn_opt(Work, [monitor | Options])) || Options <- OptionLists],
    [receive {'DOWN', Monitor, _, _, Seen} -> Seen end || Monitor <- Monitors].
