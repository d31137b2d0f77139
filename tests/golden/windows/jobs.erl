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

    {Plain, Third} = Family("parent", []),
    port_close(Plain),
    show("a plain close kills nothing", gen_tcp:recv(Third, 0, 300)),
    gen_tcp:close(Third),

    {Owner, Fourth} = Family("careful_parent", []),
    port_command(Owner, "abort"),
    show("when its owner's VM crashes", fate(Fourth));
main(["parent", Number]) ->
    collect(start(["grandchild", Number], []));
main(["careful_parent", Number]) ->
    start(["grandchild", Number], [{kill_on_close, 0}]),
    next(open_port({fd, 0, 1}, [in])),
    os:cmd("taskkill /f /pid " ++ os:getpid());
main(["grandchild", Number]) ->
    {ok, Socket} = gen_tcp:connect({127, 0, 0, 1}, list_to_integer(Number), [{active, false}]),
    gen_tcp:recv(Socket, 0, 20000).

fate(Socket) ->
    case gen_tcp:recv(Socket, 0, 10000) of
        {error, closed} -> ended;
        Other -> Other
    end.
