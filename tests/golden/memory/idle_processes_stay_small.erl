%% Replacing a persistent term has every process look for it, which leaves idle ones as small as they were.
-module(idle_processes_stay_small).
-export([main/1]).

-define(BYTES, 20000000).

main(_) ->
    Main = self(),
    Idle = [spawn(fun() -> Main ! ready, receive never -> Main end end) || _ <- lists:seq(1, 1000)],
    [receive ready -> ok end || _ <- Idle],
    Before = memory_of(Idle),
    {_, Monitor} = spawn_monitor(fun() -> persistent_term:put(key, binary:copy(<<1>>, ?BYTES)) end),
    receive {'DOWN', Monitor, _, _, normal} -> ok end,
    persistent_term:put(key, none),
    await_release(),
    io:format("under twice their size: ~w~n", [memory_of(Idle) < 2 * Before]).

memory_of(Pids) -> lists:sum([element(2, process_info(Pid, memory)) || Pid <- Pids]).

await_release() ->
    case erlang:memory(binary) < ?BYTES of
        true -> ok;
        false -> timer:sleep(5), await_release()
    end.
