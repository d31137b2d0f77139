%% A receive without patterns sleeps, whatever is in the mailbox or arrives meanwhile, and leaves the messages there.
-module(sleep_with_mail).
-export([main/1]).

main(_) ->
    Sleeper = spawn(fun() -> self() ! early, timer:sleep(infinity) end),
    await_rest(Sleeper),
    Sleeper ! late,
    await_rest(Sleeper),
    io:format("~p~n", [process_info(Sleeper, messages)]),
    self() ! kept,
    timer:sleep(1),
    io:format("~p~n", [receive Message -> Message after 0 -> lost end]).

await_rest(Pid) ->
    case process_info(Pid, status) of
        {status, waiting} -> ok;
        _ -> await_rest(Pid)
    end.
