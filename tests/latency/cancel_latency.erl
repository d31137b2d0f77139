%% The time from exit(Pid, kill) until a read that Pid was blocked in has let go of its thread. The file is closed only
%% after that, so its descriptor's disappearance gives an upper bound. OTP cannot cancel a read, so this is not among
%% the benchmarks; start it with tools/run.
-module(cancel_latency).
-export([main/1]).

-define(ROUNDS, 200).

main([]) ->
    Fifo = "cancel_latency." ++ os:getpid(),
    "" = os:cmd("mkfifo " ++ Fifo),
    Times = lists:sort([measure(Fifo) || _ <- lists:seq(1, ?ROUNDS)]),
    ok = file:delete(Fifo),
    io:format("median_us ~b~np99_us ~b~n", [lists:nth(?ROUNDS div 2, Times), lists:nth(?ROUNDS * 99 div 100, Times)]).

measure(Fifo) ->
    Main = self(),
    Reader = spawn(fun() ->
        {ok, File} = file:open(Fifo, [read, write, raw]),
        Main ! {opened, prim_file:get_handle(File)},
        file:read(File, 1)
    end),
    Link = receive {opened, <<Descriptor:32/native>>} -> "/proc/self/fd/" ++ integer_to_list(Descriptor) end,
    timer:sleep(2),
    Start = erlang:monotonic_time(microsecond),
    exit(Reader, kill),
    await_close(Link),
    erlang:monotonic_time(microsecond) - Start.

await_close(Link) ->
    case file:read_link(Link) of
        {ok, _} -> await_close(Link);
        {error, enoent} -> ok
    end.
