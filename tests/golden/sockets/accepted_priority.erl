%% An accepted socket has its listener's priority, which the kernel does not pass on.
%% no-windows: a socket has a priority only on Linux
-module(accepted_priority).
-export([main/1]).

main(_) ->
    {ok, Listener} = gen_tcp:listen(0, [{ip, loopback}, {priority, 3}]),
    {ok, Port} = inet:port(Listener),
    {ok, _} = gen_tcp:connect({127, 0, 0, 1}, Port, []),
    {ok, Accepted} = gen_tcp:accept(Listener),
    io:format("~p~n", [inet:getopts(Accepted, [priority])]).
