%% What a socket does after the end of its input, with callers that collide or die, and with the rarer options.
-module(socket_states).
-export([main/1]).

-define(LOOPBACK, {127, 0, 0, 1}).

-include("../helpers/lines.hrl").

main(_) ->
    process_flag(trap_exit, true),
    {Leaver, Left} = pair([]),
    gen_tcp:close(Leaver),
    show("after the end", [gen_tcp:recv(Left, 0), gen_tcp:recv(Left, 0), gen_tcp:send(Left, "x"), inet:peername(Left)]),
    ok = inet:setopts(Left, [{active, once}]),
    show("made active", next(Left)),

    {Client, Server} = pair([{delay_send, true}]),
    ok = gen_tcp:unrecv(Server, "ab"),
    ok = gen_tcp:send(Client, "c"),
    show("unrecv", gen_tcp:recv(Server, 3)),
    [ok = gen_tcp:send(Server, [Byte]) || Byte <- "delayed"],
    show("delay_send", gen_tcp:recv(Client, 7)),
    show("too long a recv", gen_tcp:recv(Client, 100000000, 0)),
    show("accept on a connection", gen_tcp:accept(Client, 0)),
    Waiter = spawn_link(fun Wait() -> gen_tcp:recv(Server, 0), Wait() end),
    show("a second recv", await(fun() -> gen_tcp:recv(Server, 0, 0) =:= {error, ealready} end)),
    exit(Waiter, kill),
    receive {'EXIT', Waiter, killed} -> ok end,
    show("states", maps:get(states, inet:info(Client))),

    {Sender, Receiver} = pair([list, {deliver, port}, {active, 1}]),
    ok = gen_tcp:send(Sender, "a"),
    show("deliver as a port", [receive {Receiver, Data} -> Data end, next(Receiver)]),
    ok = inet:setopts(Receiver, [binary, {deliver, term}, {packet, tpkt}, {active, true}]),
    ok = gen_tcp:send(Sender, <<3, 0, 0, 5, 7>>),
    show("tpkt", next(Receiver)),
    ok = gen_tcp:send(Sender, <<9, 9, 9, 9>>),
    show("not tpkt", [next(Receiver), next(Receiver)]),

    show("families", [inet:getaddr(?LOOPBACK, inet6), inet:getaddr({0, 0, 0, 0, 0, 0, 0, 1}, inet)]),
    show("numeric name", inet:gethostbyname("127.0.0.1")),
    show("with a time limit", inet:getaddr(localhost, inet, 10000)),
    {ok, Interfaces} = inet:getifaddrs(),
    show("loopback interface", lists:member({addr, ?LOOPBACK}, lists:append([List || {_, List} <- Interfaces]))),
    show("stray messages", process_info(self(), messages)).

pair(ServerOptions) ->
    Base = [binary, {active, false}],
    {ok, Listener} = gen_tcp:listen(0, [{ip, loopback} | Base]),
    {ok, Port} = inet:port(Listener),
    {ok, Client} = gen_tcp:connect(?LOOPBACK, Port, Base),
    {ok, Server} = gen_tcp:accept(Listener),
    ok = gen_tcp:close(Listener),
    ok = inet:setopts(Server, ServerOptions),
    {Client, Server}.

next(Socket) ->
    receive
        {Tag, Socket, Data} -> {Tag, Data};
        {Tag, Socket} -> Tag
    end.

await(Condition) ->
    Condition() orelse receive after 5 -> await(Condition) end.
