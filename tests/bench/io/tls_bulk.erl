%% TLS over loopback: a connection of TLS 1.3 and one of TLS 1.2, with the default ciphers, each carry a stream that is
%% written in pieces of 64 kB. Making the certificate is not timed.
%% Size: megabytes on each connection.
-module(tls_bulk).
-export([main/1]).
-include_lib("public_key/include/public_key.hrl").

-define(SIZE, 400).
-define(PIECE_BYTES, 65536).
-define(LOOPBACK, {127, 0, 0, 1}).

main([]) ->
    main([integer_to_list(?SIZE)]);
main([Size]) ->
    {ok, _} = application:ensure_all_started(ssl),
    Identity = identity({namedCurve, secp256r1}),
    Start = erlang:monotonic_time(microsecond),
    Checksum = [stream(Version, Identity, list_to_integer(Size) * 16) || Version <- ['tlsv1.3', 'tlsv1.2']],
    Elapsed = erlang:monotonic_time(microsecond) - Start,
    io:format("checksum ~w~nelapsed_us ~w~n", [Checksum, Elapsed]).

stream(Version, Identity, Pieces) ->
    {ok, Listener} = ssl:listen(0, [{ip, ?LOOPBACK}, binary, {active, false} | Identity]),
    {ok, {_, Port}} = ssl:sockname(Listener),
    spawn_link(fun() -> send(Listener, Pieces) end),
    Trust = [{verify, verify_peer}, lists:keyfind(cacerts, 1, Identity), {server_name_indication, "localhost"}],
    {ok, Socket} = ssl:connect(?LOOPBACK, Port, [{versions, [Version]}, binary, {active, false} | Trust]),
    count(Socket, 0).

send(Listener, Pieces) ->
    {ok, Plain} = ssl:transport_accept(Listener),
    {ok, Socket} = ssl:handshake(Plain),
    Piece = <<<<N:32>> || N <- lists:seq(1, ?PIECE_BYTES div 4)>>,
    lists:foreach(fun(_) -> ok = ssl:send(Socket, Piece) end, lists:seq(1, Pieces)),
    ok = ssl:close(Socket).

count(Socket, Bytes) ->
    case ssl:recv(Socket, 0) of
        {ok, Data} -> count(Socket, Bytes + byte_size(Data));
        {error, closed} -> Bytes
    end.

identity(KeyType) ->
    Key = [{key, public_key:generate_key(KeyType)}, {digest, sha256}],
    Name = #'Extension'{extnID = ?'id-ce-subjectAltName', critical = false, extnValue = [{dNSName, "localhost"}]},
    public_key:pkix_test_data(#{root => Key, peer => [{extensions, [Name]} | Key]}).
