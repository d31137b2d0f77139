%% otp: 27
%% With read_ahead off, what follows a packet stays in the kernel, for whoever takes over the descriptor.
-module(read_ahead_off).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    [take_over(Type, Bytes) || {Type, Bytes} <- [{2, [0, 3, "one"]}, {4, [0, 0, 0, 3, "two"]}, {line, "three\n"}]].

take_over(Type, Bytes) ->
    Options = [binary, {active, false}, {packet, Type}, {read_ahead, false}],
    {ok, Listener} = gen_tcp:listen(0, [{ip, loopback} | Options]),
    {ok, Port} = inet:port(Listener),
    {ok, Client} = gen_tcp:connect({127, 0, 0, 1}, Port, []),
    {ok, Server} = gen_tcp:accept(Listener),
    ?SHOW("nothing yet", gen_tcp:recv(Server, 0, 1)),
    ok = gen_tcp:send(Client, [Bytes, "the rest"]),
    ?SHOW("packet", gen_tcp:recv(Server, 0)),
    {ok, Descriptor} = inet:getfd(Server),
    {ok, Heir} = socket:open(Descriptor),
    ?SHOW("left", socket:recv(Heir, 8, 20_000)).
