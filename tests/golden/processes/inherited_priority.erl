%% While processes of priority high keep every scheduler busy for good, one of priority max can still inspect, collect,
%% suspend and kill normal ones, whether those wait for a message or for their turn.
%% clause-only: OTP leaves some of these waiting
-module(inherited_priority).
-export([main/1]).

main(_) ->
    process_flag(priority, max),
    Requests = [{process_info, fun(Pid) -> is_tuple(process_info(Pid, current_stacktrace)) end},
                {garbage_collect, fun erlang:garbage_collect/1},
                {suspend_process, fun erlang:suspend_process/1},
                {is_process_alive, fun(Pid) -> exit(Pid, kill), not is_process_alive(Pid) end},
                {kill, fun kill/1}],
    Targets = [{Name, Request, spawn(fun wait/0), spawn(fun compute/0)} || {Name, Request} <- Requests],
    timer:sleep(5),
    Hogs = [spawn_opt(fun compute/0, [{priority, high}]) || _ <- lists:seq(1, 4 * erlang:system_info(schedulers))],
    timer:sleep(20),
    Results = [{Name, Request(Waiting), Request(Runnable)} || {Name, Request, Waiting, Runnable} <- Targets],
    lists:foreach(fun kill/1, Hogs),
    [io:format("~w~n", [Result]) || Result <- Results].

kill(Pid) ->
    Monitor = monitor(process, Pid),
    exit(Pid, kill),
    receive {'DOWN', Monitor, _, _, Reason} -> Reason end.

wait() -> receive never -> ok end.

compute() -> compute().
