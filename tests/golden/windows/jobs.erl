%% A child and all that it starts are one job, which clause_port:kill/2 and kill_on_close end together.
%% only-windows: it is about job objects, and the statuses that stand for signals
-module(jobs).
-export([main/1]).
-include("itself.hrl").

main([]) ->
    {ok, Listener} = gen_tcp:listen(0, [{ip, loopback}, {active, false}]),
    {ok, Number} = inet:port(Listener),
    Family = fun(Role, Options) ->
        Port = start([Role, integer_to_list(Number)], Options),
        {ok, Grandchild} = gen_tcp:accept(Listener),
        {ok, "here"} = gen_tcp:recv(Grandchild, 4),
        {Port, Grandchild}
    end,
    [begin
        {Port, Grandchild} = Family("parent", []),
        ok = clause_port:kill(Port, Signal),
        show(Signal, {collect(Port), fate(Grandchild)})
     end || Signal <- [sigkill, sigterm]],

    {Doomed, Second} = Family("parent", [{kill_on_close, 10}]),
    show("a signal that Windows lacks", try clause_port:kill(Doomed, sigstop) catch error:Reason -> Reason end),
    port_close(Doomed),
    show("kill_on_close", fate(Second)),

    {Owner, Third} = Family("careful_parent", []),
    port_command(Owner, "abort"),
    show("when its owner's VM crashes", fate(Third)),

    {Plain, Fourth} = Family("parent", []),
    port_close(Plain),
    show("a plain close kills nothing", gen_tcp:recv(Fourth, 0, 300)),
    ok = file:write_file("done", ""),
    show("but it can end by itself", fate(Fourth));
main(["parent", Number]) ->
    collect(start(["grandchild", Number], []));
main(["careful_parent", Number]) ->
    start(["grandchild", Number], [{kill_on_close, 0}]),
    next(open_port({fd, 0, 1}, [in])),
    os:cmd("taskkill /f /pid " ++ os:getpid());
main(["grandchild", Number]) ->
    {ok, Socket} = gen_tcp:connect({127, 0, 0, 1}, list_to_integer(Number), [{active, false}]),
    ok = gen_tcp:send(Socket, "here"),
    linger(400).

%% It does not wait on its socket: Wine may leave that open if the program is killed just as such a wait begins.
linger(Rounds) ->
    timer:sleep(50),
    Rounds =:= 0 orelse filelib:is_file("done") orelse linger(Rounds - 1).

fate(Socket) ->
    case gen_tcp:recv(Socket, 0, 10000) of
        {error, closed} -> ended;
        Other -> Other
    end.
