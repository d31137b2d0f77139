%% A timer either fires or is cancelled, and a timeout is never early, lost or left over for the next receive.
-module(timer_races).
-export([main/1]).

-include("../helpers/results.hrl").
-include("../helpers/processes.hrl").

main(_) ->
    fact("fired or cancelled", in_parallel(20, fun fired_or_cancelled/1)),
    fact("a short timeout after a long one", in_parallel(20, fun(_) -> after_another(60000, 3) end)),
    fact("a long timeout after a short one", in_parallel(20, fun(_) -> after_another(2, 15) end)),
    fact("messages do not restart a timeout", in_parallel(2, fun under_fire/1)),
    fact("killed while waiting", in_parallel(200, fun killed_while_waiting/1)),
    fact("cancelled by another process", cancelled_elsewhere()),
    fact("timers end with their process", orphans()).

in_parallel(Count, Fun) ->
    Workers = [spawn_monitor(fun() -> exit({done, Fun(Index)}) end) || Index <- lists:seq(1, Count)],
    lists:usort([down(Monitor) || {_, Monitor} <- Workers]).

fired_or_cancelled(Index) ->
    lists:usort([
        begin
            Timer = erlang:start_timer(1, self(), ring),
            timer:sleep((Index + Round) rem 3),
            case erlang:cancel_timer(Timer) of
                false -> receives({timeout, Timer, ring}, 10000);
                _ -> not receives({timeout, Timer, ring}, 2)
            end
        end
     || Round <- lists:seq(1, 20)
    ]).

after_another(First, Second) ->
    Self = self(),
    spawn(fun() -> Self ! early end),
    receives(early, First),
    Start = erlang:monotonic_time(microsecond),
    false = receives(never, Second),
    Waited = erlang:monotonic_time(microsecond) - Start,
    Waited >= Second * 1000 andalso Waited < 30000000.

under_fire(_) ->
    Self = self(),
    Sender = spawn(fun Fire() ->
        Self ! noise,
        timer:sleep(1),
        Fire()
    end),
    Received = receives(never, 20),
    exit(Sender, kill),
    Received.

killed_while_waiting(Index) ->
    {Pid, Monitor} = spawn_monitor(fun Wait() ->
        timer:sleep(1),
        Wait()
    end),
    timer:sleep(Index rem 4),
    exit(Pid, kill),
    down(Monitor).

cancelled_elsewhere() ->
    Timers = [erlang:send_after(60000, self(), ring) || _ <- lists:seq(1, 3000)],
    Counts = [spawn_monitor(fun() -> exit(length([T || T <- Timers, erlang:cancel_timer(T) =/= false])) end) || _ <- "abc"],
    lists:sum([down(Monitor) || {_, Monitor} <- Counts]).

orphans() ->
    Living = erlang:send_after(60000, self(), ring),
    Timers = [
        down(element(2, spawn_monitor(fun() -> exit(erlang:send_after(60000, self(), ring)) end)))
     || _ <- lists:seq(1, 3000)
    ],
    {lists:usort([erlang:read_timer(Timer) || Timer <- Timers]), is_integer(erlang:cancel_timer(Living))}.

receives(Message, Timeout) ->
    receive
        Message -> true
    after Timeout -> false
    end.
