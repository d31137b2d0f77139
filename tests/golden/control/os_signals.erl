%% Signals end the VM in order, or reach the program's handlers; kill_on_close holds however the VM ends.
%% clause-only: OTP has a break menu, exits 0 on SIGTERM and has no kill_on_close
-module(os_signals).
-behaviour(gen_event).
-export([main/1, init/1, handle_event/2, handle_call/2]).

main(["signalled", Signal]) ->
    io:format("printed before ~s~n", [Signal]),
    signal_self(Signal),
    timer:sleep(infinity);
main(["handled"]) ->
    ok = gen_event:swap_handler(erl_signal_server, {erl_signal_handler, []}, {?MODULE, self()}),
    [ok = os:set_signal(Signal, handle) || Signal <- [sigint, sigterm, sigusr2]],
    ok = os:set_signal(sighup, ignore),
    signal_self("HUP"),
    [begin signal_self(Name), receive Event -> io:format("~p~n", [Event]) end end || Name <- ["INT", "TERM", "USR2"]],
    io:format("~p~n", [try os:set_signal(sigkill, handle) catch error:Reason -> Reason end]),
    ok = os:set_signal(sigterm, default),
    main(["signalled", "TERM"]);
main(["blocked"]) ->
    port_command(open_port({fd, 7, 7}, [out]), binary:copy(<<0>>, 1000000)),
    main(["signalled", "TERM"]);
main(["doomed" | Ending]) ->
    Script = "trap '' TERM; exec 2> /dev/null 3> lifeline; echo; exec sleep 60",
    Port = open_port({spawn_executable, "/bin/sh"}, [{args, ["-c", Script]}, {kill_on_close, 50}]),
    receive {Port, {data, _}} -> main(Ending) end;
main(["endless"]) ->
    io:format("line~n"),
    main(["endless"]);
main(["unflushed"]) ->
    erlang:halt(3, [{flush, false}]);
main([]) ->
    ok.

signal_self(Signal) ->
    os:cmd("kill -" ++ Signal ++ " " ++ os:getpid()).

init({Parent, _}) -> {ok, Parent}.
handle_event(Signal, Parent) -> Parent ! Signal, {ok, Parent}.
handle_call(_, Parent) -> {ok, ok, Parent}.
