%% An active socket that its peer closes leaves nothing behind in its owner, who need never close it.
-module(closed_by_peer).
-export([main/1]).

main(_) ->
    process_flag(trap_exit, true),
    {ok, Listener} = gen_tcp:listen(0, [{ip, {127, 0, 0, 1}}, {active, false}]),
    {ok, Number} = inet:port(Listener),
    Sockets = [hang_up(Listener, Number, Active) || Active <- [true, once, 5]],
    {links, Links} = process_info(self(), links),
    io:format("still linked: ~p~n", [[lists:member(Socket, Links) || Socket <- Sockets]]),
    io:format("messages: ~p~n", [process_info(self(), messages)]).

hang_up(Listener, Number, Active) ->
    {ok, Client} = gen_tcp:connect({127, 0, 0, 1}, Number, [{active, Active}]),
    Monitor = monitor(port, Client),
    {ok, Server} = gen_tcp:accept(Listener),
    ok = gen_tcp:close(Server),
    receive {tcp_closed, Client} -> ok end,
    receive {'DOWN', Monitor, port, Client, _} -> Client end.
