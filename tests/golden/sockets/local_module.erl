%% The callback module for Unix domain sockets can be called directly, and a path that is too long is refused.
%% no-windows: Wine has no Unix domain sockets
-module(local_module).
-export([main/1]).

-include("../helpers/results.hrl").

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

main(_) ->
    {ok, Listener} = local_tcp:listen(0, [binary, {active, false}, {ifaddr, {local, "socket"}}]),
    {ok, Client} = local_tcp:connect({local, "socket"}, 0, []),
    {ok, Server} = local_tcp:accept(Listener),
    ok = local_tcp:send(Client, "local"),
    ?SHOW("local_tcp", {inet_db:lookup_socket(Server), local_tcp:recv(Server, 5)}),
    ?SHOW("long path", gen_tcp:listen(0, [{ifaddr, {local, lists:duplicate(200, $a)}}])).
