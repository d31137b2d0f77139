%% Other processes run while one is in a long builtin, even with one scheduler: one that it has just woken, one that it
%% has just spawned, and one whose timer or port answers meanwhile. Each is tried until it is seen to happen.
%% clause-only: OTP's schedulers can be held by a builtin
%% no-gc-stress: large terms
-module(held_scheduler).
-export([main/1]).

main(_) ->
    put(large, [{N, [N, N]} || N <- lists:seq(1, 1000000)]),
    Ways = [{woken, fun() -> witness(fun() -> receive go -> ok end end), get(witness) ! go end},
            {spawned, fun() -> put(witness, spawn_witness(fun() -> ok end)) end},
            {timer, fun() -> witness(fun() -> timer:sleep(5) end) end},
            {port, fun() -> witness(fun() -> os:cmd("sleep 0.005") end) end}],
    [io:format("~w: ~w~n", [Name, runs_meanwhile(Start)]) || {Name, Start} <- Ways].

%% Lets the witness reach its wait.
witness(Wait) ->
    put(witness, spawn_witness(Wait)),
    timer:sleep(1).

%% After its wait, it notes the time every millisecond.
spawn_witness(Wait) -> spawn_link(fun() -> Wait(), note_times([]) end).

note_times(Times) ->
    receive
        {report, To} -> To ! {times, Times}
    after 1 -> note_times([erlang:monotonic_time() | Times])
    end.

runs_meanwhile(Start) ->
    Start(),
    Before = erlang:monotonic_time(),
    garbage_collect(),
    After = erlang:monotonic_time(),
    get(witness) ! {report, self()},
    Margin = (After - Before) div 5,
    receive
        {times, Times} ->
            lists:any(fun(Time) -> Time > Before + Margin andalso Time < After - Margin end, Times) orelse
                runs_meanwhile(Start)
    end.
