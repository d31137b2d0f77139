%% A socket takes input from the kernel only while that is asked for, and delivers it in pieces of at most `buffer`.
-module(passive_holds_back).
-export([main/1]).

main(_) ->
    {ok, Listener} = gen_tcp:listen(0, [binary, {ip, loopback}, {active, false}]),
    {ok, Port} = inet:port(Listener),
    {ok, Client} = gen_tcp:connect({127, 0, 0, 1}, Port, [{nodelay, true}]),
    {ok, Server} = gen_tcp:accept(Listener),
    {ok, Descriptor} = inet:getfd(Server),
    {ok, Other} = gen_tcp:fdopen(Descriptor, [binary]),
    Ways = [
        fun() -> {error, timeout} = gen_tcp:recv(Server, 0, 1) end,
        fun() -> ok = gen_tcp:send(Client, "a"), {ok, <<"a">>} = gen_tcp:recv(Server, 0) end,
        fun() -> ok = inet:setopts(Server, [{active, true}]), ok = inet:setopts(Server, [{active, false}]) end,
        fun() ->
            ok = inet:setopts(Server, [{active, once}]),
            ok = gen_tcp:send(Client, "b"),
            receive {tcp, Server, <<"b">>} -> ok end
        end
    ],
    [io:format("~p~n", [left_after(Way, Client, Other)]) || Way <- Ways],
    ok = gen_tcp:send(Client, binary:copy(<<0>>, 40_000)),
    {ok, [{buffer, Buffer}]} = inet:getopts(Server, [buffer]),
    io:format("~p~n", [lists:max(sizes(Server, 40_000)) =< Buffer]).

left_after(Way, Client, Other) ->
    Way(),
    ok = gen_tcp:send(Client, "left"),
    timer:sleep(20),
    gen_tcp:recv(Other, 4, 5000).

sizes(_, 0) ->
    [];
sizes(Socket, Left) ->
    {ok, Piece} = gen_tcp:recv(Socket, 0),
    [byte_size(Piece) | sizes(Socket, Left - byte_size(Piece))].
