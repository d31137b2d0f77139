%% Which of two settings of an option wins, which refusals of the kernel are errors, and what counts against the active
%% mode of a datagram socket.
%% no-windows: it sets an option by Linux's number, and needs to hear of a refused datagram
-module(option_edges).
-export([main/1]).

-define(KEEPIDLE(Value), {raw, 6, 4, Value}).

-include("../helpers/values.hrl").

main(_) ->
    {ok, Listener} = gen_tcp:listen(0, [{ip, loopback}, {packet, 1}, {packet, 2}]),
    show("when opening", inet:getopts(Listener, [packet])),
    ok = inet:setopts(Listener, [{packet, 4}, {packet, 1}]),
    show("in setopts", inet:getopts(Listener, [packet])),
    ok = inet:setopts(Listener, [?KEEPIDLE(<<60:32/native>>)]),
    show("refused, but no error", inet:setopts(Listener, [?KEEPIDLE(<<86400:32/native>>), {nodelay, true}])),
    show("the rest is set", inet:getopts(Listener, [?KEEPIDLE(4), nodelay])),
    show("refused", inet:setopts(Listener, [{ttl, 300}])),
    show("table", inet:i(tcp, [type, recv, sent])),
    %% The peer is connected elsewhere, so its port stays taken but refuses datagrams.
    {ok, Peer} = gen_udp:open(0, [{ip, loopback}]),
    {ok, Port} = inet:port(Peer),
    ok = gen_udp:connect(Peer, {127, 0, 0, 1}, Port),
    {ok, Socket} = gen_udp:open(0, [{ip, loopback}, {active, once}]),
    ok = gen_udp:connect(Socket, {127, 0, 0, 1}, Port),
    ok = gen_udp:send(Socket, "refused"),
    show("error", receive {udp_error, Socket, Reason} -> Reason end),
    show("still active", inet:getopts(Socket, [active])).
