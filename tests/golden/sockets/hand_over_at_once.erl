%% clause-only: on OTP the port may close before the hand-over, if another scheduler gets to it first
%% An acceptor can hand over an active connection whose peer has already sent its data and closed.
-module(hand_over_at_once).
-export([main/1]).

main(_) ->
    {ok, Listener} = gen_tcp:listen(0, [binary, {ip, loopback}, {active, true}]),
    {ok, Port} = inet:port(Listener),
    io:format("~p~n", [lists:usort([exchange(Listener, Port) || _ <- lists:seq(1, 20)])]).

%% The acceptor cannot run while its connection comes and goes.
exchange(Listener, Port) ->
    Heir = self(),
    Acceptor = spawn_link(fun() ->
        {ok, Socket} = gen_tcp:accept(Listener),
        Heir ! {handed, Socket, gen_tcp:controlling_process(Socket, Heir)}
    end),
    timer:sleep(1),
    true = erlang:suspend_process(Acceptor),
    {ok, Client} = gen_tcp:connect({127, 0, 0, 1}, Port, []),
    ok = gen_tcp:send(Client, "all"),
    ok = gen_tcp:close(Client),
    timer:sleep(2),
    true = erlang:resume_process(Acceptor),
    receive
        {handed, Server, ok} -> [receive {tcp, Server, Data} -> Data end, receive {tcp_closed, Server} -> closed end];
        {handed, _, Error} -> Error
    end.
