%% The soak's work on files, children and sockets.
-module(soak_io).
-export([start/0]).

-include("soak.hrl").

start() ->
    #{activities => [fun files/0, fun child/0, fun tcp/0, fun udp/0, fun low_level_socket/0]}.

files() ->
    Name = pid_to_list(self()),
    Payload = payload(),
    {ok, File} = file:open(Name, [read, write, binary | pick([[], [raw], [raw, delayed_write]])]),
    ok = file:write(File, Payload),
    {ok, Payload} = file:pread(File, 0, byte_size(Payload)),
    rand:uniform(2) =:= 1 andalso file:close(File),
    ok = file:delete(Name).

child() ->
    Port = open_port({spawn_executable, "/bin/cat"}, [binary, {packet, 2}]),
    Payloads = [payload() || _ <- lists:seq(1, 5)],
    [port_command(Port, Payload) || Payload <- Payloads],
    [expect({Port, {data, Payload}}) || Payload <- Payloads],
    rand:uniform(2) =:= 1 andalso port_close(Port).

tcp() ->
    Options = [binary, {packet, 4}, {active, false}],
    {ok, Listener} = gen_tcp:listen(0, [{ip, ?LOOPBACK} | Options]),
    {ok, Number} = inet:port(Listener),
    {ok, Client} = gen_tcp:connect(?LOOPBACK, Number, Options),
    {ok, Server} = gen_tcp:accept(Listener),
    Payloads = [payload() || _ <- lists:seq(1, 5)],
    [ok = gen_tcp:send(Client, Payload) || Payload <- Payloads],
    ok = inet:setopts(Server, [{active, true}]),
    ok = gen_tcp:close(Client),
    [expect({tcp, Server, Payload}) || Payload <- Payloads],
    expect({tcp_closed, Server}).

udp() ->
    {ok, Socket} = gen_udp:open(0, [binary, {ip, ?LOOPBACK}, {active, once}]),
    {ok, Number} = inet:port(Socket),
    Payload = payload(),
    ok = gen_udp:send(Socket, ?LOOPBACK, Number, Payload),
    expect({udp, Socket, ?LOOPBACK, Number, Payload}),
    rand:uniform(2) =:= 1 andalso gen_udp:close(Socket).

%% The receiver is usually waiting in a select when the data, or its own end, comes.
low_level_socket() ->
    {ok, Receiver} = socket:open(inet, dgram),
    ok = socket:bind(Receiver, #{family => inet, addr => ?LOOPBACK, port => 0}),
    {ok, Address} = socket:sockname(Receiver),
    Payload = payload(),
    spawn_link(fun() ->
        {ok, Sender} = socket:open(inet, dgram),
        ok = socket:sendto(Sender, Payload, Address)
    end),
    {ok, {_, Payload}} = socket:recvfrom(Receiver, 8000),
    rand:uniform(2) =:= 1 andalso socket:close(Receiver).
