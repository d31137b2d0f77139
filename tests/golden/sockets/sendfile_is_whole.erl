%% What another process sends during file:sendfile comes after the file.
%% clause-only: OTP 29 takes no plain bytes from port_command on a socket
-module(sendfile_is_whole).
-export([main/1]).

-include("../helpers/results.hrl").
-include("../helpers/processes.hrl").

-define(SIZE, 8000000).

main(_) ->
    ok = file:write_file("file", binary:copy(<<0>>, ?SIZE)),
    send_meanwhile(fun(Socket) -> gen_tcp:send(Socket, <<1>>) end),
    send_meanwhile(fun(Socket) -> port_command(Socket, <<1>>) end).

send_meanwhile(Send) ->
    Options = [binary, {active, false}, {ip, loopback}, {sndbuf, 65536}, {recbuf, 65536}],
    {ok, Listener} = gen_tcp:listen(0, Options),
    {ok, Port} = inet:port(Listener),
    {ok, Client} = gen_tcp:connect({127, 0, 0, 1}, Port, Options),
    {ok, Server} = gen_tcp:accept(Listener),
    Main = self(),
    Owner = spawn_link(fun() -> go = next(), Main ! file:sendfile("file", Server), idle() end),
    ok = gen_tcp:controlling_process(Server, Owner),
    Owner ! go,
    {ok, <<0>>} = gen_tcp:recv(Client, 1),
    {Sender, Note} = spawn_monitor(fun() -> exit(Send(Server)) end),
    await(fun() -> lists:member(process_info(Sender, status), [undefined, {status, waiting}, {status, suspended}]) end),
    {ok, Rest} = gen_tcp:recv(Client, ?SIZE),
    fact("place of the other's byte", binary:match(Rest, <<1>>)),
    fact("results", [down(Note), next()]).
