%% Making a connected pair of sockets.
-compile({nowarn_unused_function, [pair/1]}).

%% A connected {Client, Server} pair, passive and binary; ServerOptions are applied on top.
pair(ServerOptions) ->
    Base = [binary, {active, false}],
    {ok, Listener} = gen_tcp:listen(0, [{ip, loopback} | Base]),
    {ok, Port} = inet:port(Listener),
    {ok, Client} = gen_tcp:connect({127, 0, 0, 1}, Port, Base),
    {ok, Server} = gen_tcp:accept(Listener),
    ok = gen_tcp:close(Listener),
    ok = inet:setopts(Server, ServerOptions),
    {Client, Server}.
