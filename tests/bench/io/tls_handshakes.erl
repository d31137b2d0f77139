%% TLS over loopback: 8 clients make full, verified handshakes, and exchange one message on each connection. They take
%% turns at TLS 1.3 and 1.2, and at an ECDSA and an RSA certificate. Making the certificates is not timed.
%% Size: connections from each client.
-module(tls_handshakes).
-export([main/1]).
-include_lib("public_key/include/public_key.hrl").

-define(SIZE, 60).
-define(CLIENTS, 8).
-define(LOOPBACK, {127, 0, 0, 1}).
-define(OPTIONS, [binary, {packet, 4}, {active, false}, {nodelay, true}]).

main([]) ->
    main([integer_to_list(?SIZE)]);
main([Size]) ->
    {ok, _} = application:ensure_all_started(ssl),
    Identities = [identity({namedCurve, secp256r1}), identity({rsa, 2048, 65537})],
    Start = erlang:monotonic_time(microsecond),
    Checksum = run(list_to_integer(Size), Identities),
    Elapsed = erlang:monotonic_time(microsecond) - Start,
    io:format("checksum ~w~nelapsed_us ~w~n", [Checksum, Elapsed]).

run(Connections, Identities) ->
    Servers = [{listen(Identity), proplists:get_value(cacerts, Identity)} || Identity <- Identities],
    Kinds = list_to_tuple([{Server, Version} || Server <- Servers, Version <- ['tlsv1.3', 'tlsv1.2']]),
    Client = fun() -> lists:sum([connect(element(N rem 4 + 1, Kinds), N) || N <- lists:seq(1, Connections)]) end,
    Parent = self(),
    Clients = [spawn_link(fun() -> Parent ! {self(), Client()} end) || _ <- lists:seq(1, ?CLIENTS)],
    lists:sum([receive {Pid, Sum} -> Sum end || Pid <- Clients]).

listen(Identity) ->
    {ok, Listener} = ssl:listen(0, [{ip, ?LOOPBACK}, {backlog, ?CLIENTS} | ?OPTIONS] ++ Identity),
    {ok, {_, Port}} = ssl:sockname(Listener),
    spawn(fun() -> accept(Listener) end),
    Port.

accept(Listener) ->
    case ssl:transport_accept(Listener) of
        {ok, Plain} ->
            spawn(fun() -> accept(Listener) end),
            {ok, Socket} = ssl:handshake(Plain),
            {ok, Message} = ssl:recv(Socket, 0),
            ok = ssl:send(Socket, Message),
            {error, closed} = ssl:recv(Socket, 0);
        {error, closed} ->
            ok
    end.

connect({{Port, Authorities}, Version}, N) ->
    Trust = [{verify, verify_peer}, {cacerts, Authorities}, {server_name_indication, "localhost"}],
    Full = [{reuse_sessions, false} || Version =:= 'tlsv1.2'],
    {ok, Socket} = ssl:connect(?LOOPBACK, Port, [{versions, [Version]} | Trust ++ Full ++ ?OPTIONS]),
    ok = ssl:send(Socket, <<N:32>>),
    {ok, <<Echo:32>>} = ssl:recv(Socket, 0),
    ok = ssl:close(Socket),
    Echo.

identity(KeyType) ->
    Key = [{key, public_key:generate_key(KeyType)}, {digest, sha256}],
    Name = #'Extension'{extnID = ?'id-ce-subjectAltName', critical = false, extnValue = [{dNSName, "localhost"}]},
    public_key:pkix_test_data(#{root => Key, peer => [{extensions, [Name]} | Key]}).
