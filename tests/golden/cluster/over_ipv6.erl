%% Nodes connect over IPv6, and find each other through the port mapper of the runtime under test.
-module(over_ipv6).
-export([main/1]).

main(_) ->
    Port = open_port({spawn, "start_peer two -proto_dist inet6_tcp"}, [{line, 80}]),
    receive {Port, {data, {eol, "ready"}}} -> ok end,
    Two = 'two@::1',
    io:format("~p~n", [erpc:call(Two, erlang, nodes, [])]),
    [{Two, Socket}] = erlang:system_info(dist_ctrl),
    {ok, {Address, _}} = inet:peername(Socket),
    io:format("~p~n", [Address]).
