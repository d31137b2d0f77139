%% clause-only: the options of the newest release can be given to a new socket, whichever release's inet is packed
%% no-windows: Wine has no keepidle
-module(newer_options).
-export([main/1]).

main(_) ->
    Options = [{keepidle, 50}, {reuseport, true}, {keepidle, 70}, {protocol, tcp}],
    {ok, Listener} = gen_tcp:listen(0, [{ip, loopback} | Options]),
    {ok, Port} = inet:port(Listener),
    {ok, Client} = gen_tcp:connect({127, 0, 0, 1}, Port, [{read_ahead, false} | Options]),
    {ok, Datagrams} = gen_udp:open(0, [{ip, loopback}, {reuseport, true}]),
    [io:format("~w~n", [inet:getopts(S, [keepidle, reuseport, read_ahead])]) || S <- [Listener, Client, Datagrams]],
    try
        gen_tcp:listen(0, [{keepidle, soon}])
    catch
        exit:Reason -> io:format("~w~n", [Reason])
    end.
