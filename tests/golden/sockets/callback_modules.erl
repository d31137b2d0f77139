%% Clients such as gun connect through the module that inet:tcp_module/2 names, and listeners may name one themselves.
-module(callback_modules).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    [exchange(Ip) || Ip <- [{127, 0, 0, 1}, {0, 0, 0, 0, 0, 0, 0, 1}]],
    {ok, Datagrams} = inet_udp:open(0, [binary, {active, false}, {ip, loopback}]),
    {ok, {Ip, Port}} = inet:sockname(Datagrams),
    ok = inet_udp:send(Datagrams, Ip, Port, "self"),
    ?SHOW("inet_udp", element(3, element(2, inet_udp:recv(Datagrams, 0)))),
    ?SHOW("stated name", {inet:setsockname(Datagrams, {{10, 1, 2, 3}, 45}), inet:sockname(Datagrams)}),
    ?SHOW("true name", {inet:setsockname(Datagrams, undefined), inet:sockname(Datagrams) =:= {ok, {Ip, Port}}}),
    ok = gen_udp:close(Datagrams),
    ?SHOW("closed", inet_db:lookup_socket(Datagrams)).

exchange(Ip) ->
    {Module, Options} = inet:tcp_module([binary, {active, false}], Ip),
    {ok, Listener} = gen_tcp:listen(0, [{tcp_module, Module}, {ip, loopback} | Options]),
    {ok, Port} = inet:port(Listener),
    {ok, [Ip]} = Module:getaddrs(Ip, false),
    {ok, Client} = Module:connect(Ip, Port, Options, 20_000),
    {ok, Server} = gen_tcp:accept(Listener),
    ok = Module:send(Client, <<"hi">>, [nosuspend]),
    ?SHOW(Module, {gen_tcp:recv(Server, 2), prim_inet:gettype(Server), inet:getll(Server) =:= {ok, Server}}).
