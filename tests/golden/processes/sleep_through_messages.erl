%% A receive without clauses may have its timeout in a register that waiting does not keep. Messages, which wake the
%% process, must neither end the sleep nor make it fail.
-module(sleep_through_messages).
-export([main/1, sleep/1]).

main(_) ->
    [io:format("~w: ~w~n", [Time, disturb(Time)]) || Time <- [infinity, 600000]],
    ok.

disturb(Time) ->
    %% The first sleep leaves an earlier alarm behind.
    {Sleeper, Monitor} = spawn_monitor(fun() ->
        receive go -> ok after 30 -> receive go -> ok end end,
        ?MODULE:sleep(Time)
    end),
    Sleeper ! go,
    lists:foreach(fun(Message) -> Sleeper ! Message, ?MODULE:sleep(0), pause() end, [0, 1, -1, text, {a}, 0]),
    receive
        {'DOWN', Monitor, process, _, Reason} -> Reason
    after 0 ->
        process_info(Sleeper, message_queue_len)
    end.

pause() -> ?MODULE:sleep(10).

sleep(Time) ->
    receive after Time -> ok end.
