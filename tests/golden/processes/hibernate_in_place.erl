%% otp: 28
%% hibernate/0 keeps the stack, and process_info/2 shows it. hibernate/3 leaves nothing to show.
-module(hibernate_in_place).
-export([main/1, doze/0]).

main(_) ->
    show(spawn(?MODULE, doze, [])),
    show(spawn(fun() -> erlang:hibernate(?MODULE, doze, []) end)).

doze() ->
    erlang:hibernate(),
    done.

show(Pid) ->
    case process_info(Pid, [status, current_function, current_stacktrace]) of
        [{status, waiting}, {_, Function}, {_, Frames}] ->
            io:format("~p ~p~n", [Function, [Name || {_, Name, _, _} <- Frames]]);
        _ ->
            timer:sleep(1),
            show(Pid)
    end.
