%% The module socket, over TCP: exact and partial reads, writers that take turns, files, and the ways to fail.
-module(socket_streams).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    {Client, Server} = pair(),
    ?SHOW("names", socket:sockname(Client) =:= socket:peername(Server)),
    ?SHOW("nothing yet", {socket:recv(Server, 0, 0), socket:recv(Server, 0, 5)}),
    ok = socket:send(Client, [<<"hello">>, " world"]),
    ?SHOW("peek", socket:recv(Server, 5, [peek], 20_000)),
    ?SHOW("exact", socket:recv(Server, 6)),
    ?SHOW("too few", socket:recv(Server, 100, 0)),
    ?SHOW("bad flag", socket:recv(Server, 1, [colour], 0)),
    #{counters := #{write_byte := Bytes, write_pkg := Packets}, type := Type, protocol := Protocol} =
        socket:info(Client),
    ?SHOW("info", {Bytes, Packets, Type, Protocol}),
    writers_take_turns(Client, Server),
    send_file(Client, Server),
    ok = socket:shutdown(Client, write),
    ?SHOW("end", socket:recv(Server)),
    ?SHOW("close", {socket:close(Server), socket:close(Server), socket:send(Server, <<"late">>)}),
    {ok, Unheard} = socket:open(inet, stream),
    ok = socket:bind(Unheard, loopback),
    {ok, Caller} = socket:open(inet, stream),
    ?SHOW("refused", socket:connect(Caller, element(2, socket:sockname(Unheard)))),
    ?SHOW("bad address", element(1, element(2, socket:bind(Caller, #{family => inet, port => none})))),
    ?SHOW("bad domain", socket:open(colour, stream)).

%% Each write is far larger than the kernel's buffer, and still arrives in one run.
writers_take_turns(Client, Server) ->
    Size = 3_000_000,
    ok = socket:setopt(Client, {socket, sndbuf}, 65536),
    [spawn_link(fun() -> ok = socket:send(Client, binary:copy(<<Byte>>, Size)) end) || Byte <- "abc"],
    Runs = [element(2, socket:recv(Server, Size)) || _ <- "abc"],
    ?SHOW("runs", lists:sort([{Byte, Run =:= binary:copy(<<Byte>>, Size)} || <<Byte, _/binary>> = Run <- Runs])).

send_file(Client, Server) ->
    Contents = <<<<N:32>> || N <- lists:seq(1, 300_000)>>,
    ok = file:write_file("data", Contents),
    Parent = self(),
    spawn_link(fun() ->
        {ok, File} = file:open("data", [read, raw, binary]),
        Parent ! {sent, socket:sendfile(Client, File, 4, 0), file:sendfile(File, Client, 0, 4, [])}
    end),
    <<First:4/binary, Rest/binary>> = Contents,
    ?SHOW("file", socket:recv(Server, byte_size(Contents)) =:= {ok, <<Rest/binary, First/binary>>}),
    ?SHOW("counts", receive {sent, Most, Few} -> {Most, Few} end).

pair() ->
    {ok, Listener} = socket:open(inet, stream, tcp),
    ok = socket:bind(Listener, loopback),
    ok = socket:listen(Listener),
    {ok, Address} = socket:sockname(Listener),
    {ok, Client} = socket:open(inet, stream, tcp),
    ok = socket:connect(Client, Address),
    {ok, Server} = socket:accept(Listener),
    ok = socket:close(Listener),
    {Client, Server}.
