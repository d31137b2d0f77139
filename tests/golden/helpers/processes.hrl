%% Waiting for messages and processes.
-compile({nowarn_unused_function, [next/0, down/1, flush/0, await/1, idle/0]}).

next() ->
    receive
        Message -> Message
    after 10000 -> error(no_message)
    end.

down(Monitor) -> receive {'DOWN', Monitor, process, _, Reason} -> Reason end.

flush() ->
    receive
        Message -> [Message | flush()]
    after 0 -> []
    end.

await(Condition) ->
    case Condition() of
        true ->
            ok;
        false ->
            timer:sleep(1),
            await(Condition)
    end.

idle() ->
    receive
        stop -> ok
    end.
