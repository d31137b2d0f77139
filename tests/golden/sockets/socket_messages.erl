%% The module socket, with datagrams: addresses, control messages, flags and options.
%% no-windows: it passes descriptors and ancillary data
-module(socket_messages).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    [datagrams(Family) || Family <- [inet, inet6]],
    pass_descriptor(),
    options().

datagrams(Family) ->
    {ok, Socket} = socket:open(Family, dgram),
    ok = socket:bind(Socket, loopback),
    {ok, Address} = socket:sockname(Socket),
    ok = socket:sendto(Socket, <<>>, Address),
    ?SHOW("empty", socket:recvfrom(Socket) =:= {ok, {Address, <<>>}}),
    {Level, Type, Wanted} = map_get(Family, #{inet => {ip, ttl, recvttl}, inet6 => {ipv6, tclass, recvtclass}}),
    ok = socket:setopt(Socket, {Level, Wanted}, true),
    ok = socket:setopt(Socket, {socket, timestamp}, true),
    Control = #{level => Level, type => Type, value => 40},
    ok = socket:sendmsg(Socket, #{addr => Address, iov => [<<"too ">>, <<"long">>], ctrl => [Control]}),
    {ok, #{addr := Address, iov := Data, flags := Flags, ctrl := [Time, Own]}} =
        socket:recvmsg(Socket, 5, 0, [], 20_000),
    ?SHOW("message", {Data, Flags, maps:with([level, type, value], Own) =:= Control}),
    #{type := timestamp, value := #{sec := Seconds}} = Time,
    ?SHOW("time", abs(os:system_time(second) - Seconds) < 1000),
    ?SHOW("bad data", socket:sendmsg(Socket, #{addr => Address, iov => [<<>>, text]})).

pass_descriptor() ->
    {ok, Post} = socket:open(local, dgram),
    ok = socket:bind(Post, #{family => local, path => "post"}),
    {ok, Parcel} = socket:open(inet, dgram),
    ok = socket:bind(Parcel, loopback),
    {ok, Descriptor} = socket:getopt(Parcel, {otp, fd}),
    Rights = #{level => socket, type => rights, data => <<Descriptor:32/native>>},
    ok = socket:sendmsg(Post, #{addr => #{family => local, path => "post"}, iov => [<<"!">>], ctrl => [Rights]}),
    {ok, #{addr := #{path := Path}, ctrl := [#{type := rights, data := <<Copy:32/native>>}]}} = socket:recvmsg(Post),
    {ok, Adopted} = socket:open(Copy),
    ?SHOW("passed", {Path, socket:sockname(Adopted) =:= socket:sockname(Parcel)}),
    {ok, Unnamed} = socket:open(local, dgram),
    [ok = socket:sendto(Unnamed, Data, #{family => local, path => "post"}) || Data <- [<<"a">>, <<"b">>]],
    {ok, {#{family := Family}, <<"a">>}} = socket:recvfrom(Post),
    ?SHOW("unnamed sender", {Family, is_map_key(addr, element(2, socket:recvmsg(Post)))}).

options() ->
    {ok, Socket} = socket:open(inet, stream),
    Changes = [
        {{socket, keepalive}, true}, {{ip, ttl}, 90}, {{ip, mtu_discover}, dont}, {{otp, rcvbuf}, 100},
        {{otp, meta}, {any, "term"}}, {{socket, linger}, #{onoff => true, linger => 3}}
    ],
    [ok = socket:setopt(Socket, Key, New) || {Key, New} <- Changes],
    ?SHOW("kept", [socket:getopt(Socket, Key) =:= {ok, New} || {Key, New} <- Changes]),
    ?SHOW("native", {socket:getopt_native(Socket, {ip, 2}, integer), socket:setopt_native(Socket, {tcp, 1}, true)}),
    ?SHOW("by name", [socket:getopt(Socket, Key) || Key <- [{tcp, nodelay}, {socket, type}, {socket, protocol}]]),
    ?SHOW("bad value", socket:setopt(Socket, {socket, keepalive}, 1)),
    ?SHOW("read only", socket:setopt(Socket, {socket, type}, dgram)),
    ?SHOW("unknown", {socket:getopt(Socket, {socket, colour}), socket:is_supported(options, {socket, colour})}).
