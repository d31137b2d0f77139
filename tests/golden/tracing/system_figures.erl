%% The system profile, microstate accounting, and taking schedulers off line.
-module(system_figures).
-export([main/1]).

-include("../helpers/lines.hrl").

main(_) ->
    profile(),
    microstates(),
    online().

profile() ->
    Self = self(),
    Worker = spawn_link(fun() -> receive go -> Self ! done, receive never -> ok end end end),
    await(fun() -> process_info(Worker, status) =:= {status, waiting} end),
    Profiler = spawn_link(fun() -> Self ! {states, states(Worker, [active, inactive])} end),
    show("before", erlang:system_profile(Profiler, [runnable_procs])),
    show("set", erlang:system_profile() =:= {Profiler, [runnable_procs]}),
    Worker ! go,
    receive {states, States} -> show("states", States) end,
    erlang:system_profile(undefined, []),
    show("after", erlang:system_profile()),
    show("bad option", try erlang:system_profile(Self, [nothing]) catch error:Why -> Why end).

states(Worker, Wanted) -> [receive {profile, Worker, State, _, {_, _, _}} -> State end || State <- Wanted].

microstates() ->
    show("was on", erlang:system_flag(microstate_accounting, true)),
    await(fun() -> garbage_collect(), erlang:yield(), time_in(emulator) > 0 andalso time_in(gc) > 0 end),
    show("was on", erlang:system_flag(microstate_accounting, false)),
    show("states", lists:usort([lists:sort(maps:keys(Counters)) || Counters <- scheduler_counters()])),
    show("all schedulers", length(scheduler_counters()) =:= erlang:system_info(schedulers)),
    erlang:system_flag(microstate_accounting, reset),
    show("reset", time_in(emulator)).

scheduler_counters() -> [Counters || #{type := scheduler, counters := Counters} <- statistics(microstate_accounting)].

time_in(State) -> lists:sum([map_get(State, Counters) || Counters <- scheduler_counters()]).

online() ->
    Old = erlang:system_info(schedulers_online),
    show("old", erlang:system_flag(schedulers_online, 1) =:= Old),
    show("online", {erlang:system_info(schedulers_online), erlang:system_info(dirty_cpu_schedulers_online)}),
    Work = fun() -> lists:sum(lists:seq(1, 100000)), exit(erlang:system_info(scheduler_id)) end,
    Workers = [spawn_monitor(Work) || _ <- lists:seq(1, 8)],
    show("used", lists:usort([receive {'DOWN', Monitor, _, _, Id} -> Id end || {_, Monitor} <- Workers])),
    Counts = [0, erlang:system_info(schedulers) + 1, many],
    show("refused", [try erlang:system_flag(schedulers_online, Count) catch error:Why -> Why end || Count <- Counts]),
    show("back", erlang:system_flag(schedulers_online, Old)).

await(Condition) -> Condition() orelse receive after 1 -> await(Condition) end.
