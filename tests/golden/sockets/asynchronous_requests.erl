%% prim_inet can accept, connect and receive without waiting; the result comes as a message, also when time runs out.
-module(asynchronous_requests).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    {ok, Listener} = gen_tcp:listen(0, [binary, {ip, loopback}, {packet, 2}]),
    {ok, Port} = inet:port(Listener),
    {ok, Late} = prim_inet:async_accept(Listener, 10),
    ?SHOW("nobody comes", result(Listener, Late)),
    {ok, Accept} = prim_inet:async_accept(Listener, -1),
    ?SHOW("status", prim_inet:getstatus(Listener)),
    {ok, Client} = prim_inet:open(tcp, inet, stream),
    {ok, Client, Connect} = prim_inet:async_connect(Client, {127, 0, 0, 1}, Port, 20_000),
    ?SHOW("connected", result(Client, Connect)),
    {ok, Server} = result(Listener, Accept),
    ?SHOW("inherited", inet:getopts(Server, [active, packet, mode])),
    true = inet_db:register_socket(Server, inet_tcp),
    {ok, Patient} = prim_inet:async_recv(Server, 0, 20_000),
    ?SHOW("second request", prim_inet:async_recv(Server, 0, 20_000)),
    ok = prim_inet:send(Client, [0, 2, "hi"]),
    ?SHOW("received", result(Server, Patient)),
    {ok, Hasty} = prim_inet:async_recv(Server, 0, 10),
    ?SHOW("nothing comes", result(Server, Hasty)),
    {ok, Last} = prim_inet:async_recv(Server, 0, -1),
    ok = prim_inet:close(Client),
    ?SHOW("peer closes", result(Server, Last)),
    ?SHOW("closed socket", prim_inet:async_recv(Client, 0, -1)).

result(Socket, Number) ->
    receive
        {inet_async, Socket, Number, Result} -> Result
    end.
