%% On a socket of the module `socket`, what another process sends during a sendfile comes after the file. A sender that
%% is killed holds nobody up.
%% otp: 27
-module(socket_sendfile_is_whole).
-export([main/1]).

-include("../helpers/results.hrl").
-include("../helpers/processes.hrl").

-define(SIZE, 8000000).

main(_) ->
    ok = file:write_file("file", binary:copy(<<0>>, ?SIZE)),
    send_meanwhile(fun(File, Socket) -> socket:sendfile(Socket, File) end),
    send_meanwhile(fun(File, Socket) -> file:sendfile(File, Socket, 0, 0, []) end),
    kill_meanwhile(fun(File, Socket) -> file:sendfile(File, Socket, 0, 0, []) end).

send_meanwhile(SendFile) ->
    {Client, {_, FileNote}, {_, ByteNote}} = start_both(SendFile),
    {ok, Rest} = socket:recv(Client, ?SIZE),
    fact("place of the other's byte", binary:match(Rest, <<1>>)),
    fact("results", [down(FileNote), down(ByteNote)]).

kill_meanwhile(SendFile) ->
    {Client, {FileSender, _}, {_, ByteNote}} = start_both(SendFile),
    exit(FileSender, kill),
    fact("after a kill", [last_byte(Client), down(ByteNote)]).

last_byte(Client) ->
    {ok, Data} = socket:recv(Client),
    case binary:last(Data) of
        0 -> last_byte(Client);
        Byte -> Byte
    end.

start_both(SendFile) ->
    {ok, Listener} = socket:open(inet, stream, tcp),
    ok = socket:setopt(Listener, {socket, sndbuf}, 65536),
    ok = socket:bind(Listener, loopback),
    ok = socket:listen(Listener),
    {ok, Address} = socket:sockname(Listener),
    {ok, Client} = socket:open(inet, stream, tcp),
    ok = socket:setopt(Client, {socket, rcvbuf}, 65536),
    ok = socket:connect(Client, Address),
    {ok, Server} = socket:accept(Listener),
    FileSender = spawn_monitor(fun() ->
        {ok, File} = file:open("file", [read, raw, binary]),
        exit(SendFile(File, Server))
    end),
    {ok, <<0>>} = socket:recv(Client, 1),
    {Pid, _} = ByteSender = spawn_monitor(fun() -> exit(socket:send(Server, <<1>>)) end),
    await(fun() -> lists:member(process_info(Pid, status), [undefined, {status, waiting}]) end),
    {Client, FileSender, ByteSender}.
