%% gen_tcp and gen_udp work over the module socket, when {inet_backend, socket} asks for that.
-module(socket_backend).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    Options = [{inet_backend, socket}, binary, {active, false}, {packet, 4}],
    {ok, Listener} = gen_tcp:listen(0, Options ++ [{ip, {127, 0, 0, 1}}]),
    {ok, Port} = inet:port(Listener),
    {ok, Client} = gen_tcp:connect("localhost", Port, Options),
    {ok, Server} = gen_tcp:accept(Listener),
    ?SHOW("a port", is_port(Server)),
    Large = binary:copy(<<"0123456789">>, 500_000),
    spawn_link(fun() -> ok = gen_tcp:send(Client, Large) end),
    ?SHOW("large packet", gen_tcp:recv(Server, 0) =:= {ok, Large}),
    ok = inet:setopts(Server, [{active, true}, {packet, raw}]),
    ok = file:write_file("data", "x"),
    ?SHOW("file", {file:sendfile("data", Client), receive {tcp, Server, Data} -> Data end}),
    ok = gen_tcp:close(Client),
    ?SHOW("end", receive {tcp_closed, Server} -> closed end),
    {ok, Datagrams} = gen_udp:open(0, [{inet_backend, socket}, binary, {ip, {127, 0, 0, 1}}]),
    {ok, Own} = inet:sockname(Datagrams),
    ok = gen_udp:send(Datagrams, Own, <<"self">>),
    ?SHOW("datagram", receive {udp, Datagrams, _, _, Datagram} -> Datagram end).
