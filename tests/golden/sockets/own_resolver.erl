%% A program may add hosts, and ask a name server of its choice: here one of its own.
-module(own_resolver).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    ok = inet_db:set_lookup([file]),
    ok = inet_db:add_host({127, 0, 0, 9}, ["shop.test"]),
    ?SHOW("added host", inet:getaddr("shop.test", inet)),
    ?SHOW("its name", element(2, element(2, inet:gethostbyaddr({127, 0, 0, 9})))),
    ?SHOW("other host", inet:getaddr("other.test", inet)),
    ?SHOW("settings", lists:keyfind(lookup, 1, inet:get_rc())),
    {ok, Socket} = gen_udp:open(0, [binary, {ip, loopback}, {active, false}]),
    {ok, Server} = inet:sockname(Socket),
    spawn_link(fun() -> answer(Socket) end),
    Options = [{nameservers, [Server]}, {alt_nameservers, []}, {edns, false}, {timeout, 20_000}],
    ?SHOW("asked", inet_res:lookup("mail.test.", in, a, Options)).

%% Repeats the question, and adds one address record whose name points at it.
answer(Socket) ->
    {ok, {Ip, Port, <<Id:16, _:80, Question/binary>>}} = gen_udp:recv(Socket, 0),
    Record = <<16#c00c:16, 1:16, 1:16, 60:32, 4:16, 127, 0, 0, 7>>,
    ok = gen_udp:send(Socket, Ip, Port, [<<Id:16, 16#8180:16, 1:16, 1:16, 0:32>>, Question, Record]).
