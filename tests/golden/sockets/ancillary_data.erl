%% The settings of single datagrams, as they are sent and received, and an option by its number.
%% no-windows: datagrams have no ancillary data there
-module(ancillary_data).
-export([main/1]).

-define(LOOPBACK, {127, 0, 0, 1}).

-include("../helpers/lines.hrl").
-include("../helpers/sockets.hrl").

main(_) ->
    per_datagram(),
    per_socket(),
    {Client, _Server} = pair([]),
    show("raw option", inet:getopts(Client, [{raw, 6, 1, 4}])).

per_datagram() ->
    {ok, Receiver} = gen_udp:open(0, [{ip, loopback}, {active, false}, {recvttl, true}]),
    {ok, Sender} = gen_udp:open(0, [{ip, loopback}, {ttl, 20}]),
    {ok, Port} = inet:port(Receiver),
    ok = gen_udp:send(Sender, ?LOOPBACK, Port, [{ttl, 9}], "its own"),
    ok = gen_udp:send(Sender, ?LOOPBACK, Port, "the socket's"),
    [begin
         {ok, {?LOOPBACK, _, Ancillary, Data}} = gen_udp:recv(Receiver, 0, 5000),
         show(Data, Ancillary)
     end || _ <- [first, second]].

per_socket() ->
    {ok, Udp} = gen_udp:open(0, [binary, {ip, loopback}, {active, false}, {recvtos, true}, {recvttl, true}]),
    {ok, Port} = inet:port(Udp),
    ok = inet:setopts(Udp, [{tos, 32}, {ttl, 9}]),
    ok = gen_udp:send(Udp, #{family => inet, addr => ?LOOPBACK, port => Port}, "x"),
    {ok, {?LOOPBACK, Port, Ancillary, <<"x">>}} = gen_udp:recv(Udp, 0, 10000),
    show("ancillary data", lists:sort(Ancillary)).
