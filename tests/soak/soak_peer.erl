%% The soak's work with a second node, which it disconnects, and sometimes has run its boot script again.
-module(soak_peer).
-export([start/0, serve/0]).

-include("soak.hrl").

-define(PEER, 'peer@127.0.0.1').
-define(ROUNDS_PER_RESTART, 100).

start() ->
    {ok, _} = net_kernel:start(['soak@127.0.0.1', longnames]),
    Arguments = ["-noshell", "-name", atom_to_list(?PEER), "-run", ?MODULE_STRING, "serve"],
    Port = open_port({spawn_executable, os:getenv("SOAK_ERL")}, [{args, Arguments}, {line, 200}]),
    await_boot(Port),
    #{activities => [fun remote_signals/0], prepare => fun() -> sometimes_restart(Port) end,
      disturb => fun sometimes_disconnect/0, rest => fun connect/0}.

%% Runs on the peer after each boot. The peer lasts until its input ends.
serve() ->
    io:format("~b~n", [soak_mapper:own_port()]),
    spawn(fun() -> io:get_line("") =:= eof andalso halt() end).

await_boot(Port) ->
    receive
        {Port, {data, {eol, Digits}}} -> soak_mapper:set_peer_port(list_to_integer(Digits))
    after ?PATIENCE ->
        error(peer_does_not_boot)
    end,
    connect().

%% The peer refuses a new connection until it has seen the end of the last.
connect() -> connect(?PATIENCE).

connect(Patience) ->
    case net_adm:ping(?PEER) of
        pong -> ok;
        pang when Patience > 0 -> timer:sleep(5), connect(Patience - 5)
    end.

sometimes_restart(Port) ->
    case rand:uniform(?ROUNDS_PER_RESTART) of
        1 -> erpc:cast(?PEER, init, restart, []), await_boot(Port);
        _ -> ok
    end.

sometimes_disconnect() -> rand:uniform(4) =:= 1 andalso disconnect_node(?PEER).

%% Messages come in order, and all of them unless the connection is lost. The longest go in fragments.
%% The receiver is a process of its own, as messages may still come over the next connection.
remote_signals() ->
    Count = rand:uniform(20),
    Payload = binary:copy(payload(), pick([1, 1, 1, 60])),
    Receive = fun() ->
        Self = self(),
        Send = fun() -> [erlang:send(Self, {Number, Payload}, [noconnect]) || Number <- lists:seq(1, Count)] end,
        collect(spawn_request(?PEER, Send, [monitor, {reply, error_only}]), 0, Count, Payload)
    end,
    {Receiver, Monitor} = spawn_opt(Receive, [link, monitor]),
    expect({'DOWN', Monitor, process, Receiver, normal}).

collect(Monitor, Seen, Count, Payload) ->
    case next() of
        {Number, Payload} when Number =:= Seen + 1 -> collect(Monitor, Number, Count, Payload);
        {'DOWN', Monitor, _, _, normal} when Seen =:= Count -> ok;
        {'DOWN', Monitor, _, _, noconnection} -> ok;
        {spawn_reply, Monitor, error, noconnection} -> ok
    end.
