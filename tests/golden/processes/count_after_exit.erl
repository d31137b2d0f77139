%% Whoever has heard of a process's end no longer finds it counted, even while others have yet to be told.
-module(count_after_exit).
-export([main/1]).

main(_) ->
    process_flag(trap_exit, true),
    io:format("still counted: ~p~n", [lists:usort([still_counted() || _ <- lists:seq(1, 20)])]).

still_counted() ->
    Before = erlang:system_info(process_count),
    Self = self(),
    Pid = spawn_link(fun() -> serve(Self) end),
    Monitors = [monitor(process, Pid) || _ <- lists:seq(1, 2000)],
    erlang:system_info(schedulers_online) =:= 1 orelse await_separation(Pid),
    Pid ! stop,
    {'EXIT', Pid, normal} = poll(),
    After = erlang:system_info(process_count),
    [receive {'DOWN', _, process, Pid, _} -> ok end || _ <- Monitors],
    After > Before.

%% Processes that never wait come to run on different schedulers.
await_separation(Pid) ->
    Pid ! where,
    poll() =/= erlang:system_info(scheduler_id) orelse await_separation(Pid).

poll() ->
    receive
        Message -> Message
    after 0 -> poll()
    end.

serve(Parent) ->
    case poll() of
        where -> Parent ! erlang:system_info(scheduler_id), serve(Parent);
        stop -> ok
    end.
