%% Multicast settings and memberships. Nothing leaves the loopback interface.
-module(udp_options).
-export([main/1]).

-define(LOOPBACK, {127, 0, 0, 1}).
-define(GROUP, {239, 255, 7, 7}).

-include("../helpers/values.hrl").

main(_) ->
    multicast(),
    group_delivery().

multicast() ->
    {ok, Socket} = gen_udp:open(0, [{ip, loopback}, {multicast_if, ?LOOPBACK}, {multicast_ttl, 0}]),
    show("as opened", inet:getopts(Socket, [multicast_ttl, multicast_loop])),
    ok = inet:setopts(Socket, [{multicast_ttl, 3}, {multicast_loop, false}]),
    show("changed", inet:getopts(Socket, [multicast_ttl, multicast_loop])),
    show("join", inet:setopts(Socket, [{add_membership, {?GROUP, ?LOOPBACK}}])),
    show("join again", inet:setopts(Socket, [{add_membership, {?GROUP, ?LOOPBACK}}])),
    show("leave", inet:setopts(Socket, [{drop_membership, {?GROUP, ?LOOPBACK}}])),
    show("leave again", inet:setopts(Socket, [{drop_membership, {?GROUP, ?LOOPBACK}}])),
    show("not a group", inet:setopts(Socket, [{add_membership, {?LOOPBACK, ?LOOPBACK}}])),
    show("no interface", inet:setopts(Socket, [{add_membership, ?GROUP}])),
    gen_udp:close(Socket).

group_delivery() ->
    {ok, Member} = gen_udp:open(0, [{ip, ?GROUP}, {active, false}, {add_membership, {?GROUP, ?LOOPBACK}}]),
    {ok, Sender} = gen_udp:open(0, [{ip, loopback}, {multicast_if, ?LOOPBACK}]),
    {ok, Port} = inet:port(Member),
    ok = gen_udp:send(Sender, ?GROUP, Port, "to the group"),
    {ok, {_, _, Data}} = gen_udp:recv(Member, 0, 5000),
    show("a member gets", Data).
