%% SIGTERM and a closed pipe stop the applications, and a second SIGTERM does not wait for them. Handlers of
%% erl_signal_server hear of SIGTERM, SIGUSR1 and SIGQUIT without asking.
%% clause-only: a script dies by the signal, where OTP exits with 0
-module(applications_stop_in_order).
-export([main/1, start/2, stop/1, init/1, handle_event/2, handle_call/2]).

main(["term"]) ->
    start_application(quick),
    {ok, Table} = dets:open_file("table", []),
    ok = dets:insert(Table, {key, value}),
    signal_self("TERM"),
    %% This fails once the table has been closed.
    (fun Loop() -> [_] = dets:lookup(Table, key), Loop() end)();
main(["table"]) ->
    {ok, Table} = dets:open_file("table", [{repair, false}]),
    io:format("~w~n", [dets:lookup(Table, key)]);
main(["twice"]) ->
    start_application(stuck),
    signal_self("TERM"),
    timer:sleep(infinity);
main(["pipe"]) ->
    start_application(quick),
    (fun Loop() -> io:format("line~n"), Loop() end)();
main(["usr1"]) ->
    start_application(quick),
    signal_self("USR1"),
    timer:sleep(infinity);
main(["no_server"]) ->
    start_application(quick),
    [_] = gen_event:which_handlers(erl_signal_server),
    unregister(erl_signal_server),
    signal_self("USR1"),
    timer:sleep(100);
main(["handler"]) ->
    ok = gen_event:swap_handler(erl_signal_server, {erl_signal_handler, []}, {?MODULE, self()}),
    [begin signal_self(Name), receive Event -> io:format("~w~n", [Event]) end end
     || Name <- ["TERM", "USR1", "QUIT", "TERM"]],
    init:stop(),
    timer:sleep(infinity).

signal_self(Signal) ->
    os:cmd("kill -" ++ Signal ++ " " ++ os:getpid()).

start_application(Manner) ->
    ok = application:load({application, example, [{mod, {?MODULE, Manner}}]}),
    ok = application:start(example).

start(_, Manner) ->
    {ok, Supervisor} = supervisor:start_link(?MODULE, supervisor),
    {ok, Supervisor, Manner}.

stop(quick) ->
    ok = file:write_file("stopped", "stopped\n");
stop(stuck) ->
    io:format("stopping~n"),
    signal_self("TERM"),
    timer:sleep(infinity).

init(supervisor) -> {ok, {#{}, []}};
init({Parent, _}) -> {ok, Parent}.

handle_event(Signal, Parent) -> Parent ! Signal, {ok, Parent}.
handle_call(_, Parent) -> {ok, ok, Parent}.
