%% The soak's work on TLS and the state of ciphers and hashes.
-module(soak_tls).
-export([start/0]).

-include("soak.hrl").

start() ->
    {ok, _} = application:ensure_all_started(ssl),
    Key = [{key, {namedCurve, secp256r1}}, {digest, sha256}],
    Identity = public_key:pkix_test_data(#{root => Key, peer => Key}),
    Options = [binary, {packet, 4}, {active, false}, {log_level, none}],
    % Without sessions to resume, ssl has no cache that would take long to fill.
    {ok, Listener} = ssl:listen(0, [{ip, ?LOOPBACK}, {backlog, 128}, {reuse_sessions, false} | Identity ++ Options]),
    spawn_link(fun() -> accept(Listener) end),
    {ok, {_, Number}} = ssl:sockname(Listener),
    #{activities => [fun() -> connection(Number, Options) end, fun cipher_state/0]}.

accept(Listener) ->
    {ok, Plain} = ssl:transport_accept(Listener),
    Server = spawn(fun() -> next(), serve(ssl:handshake(Plain)) end),
    ssl:controlling_process(Plain, Server),
    Server ! begin_handshake,
    accept(Listener).

serve({ok, Socket}) -> echo(Socket, ssl:recv(Socket, 0));
serve({error, _ClientKilled}) -> ok.

echo(Socket, {ok, Data}) -> ssl:send(Socket, Data), echo(Socket, ssl:recv(Socket, 0));
echo(_, {error, _ClientGone}) -> ok.

%% OTP's ssl leaves a supervisor behind if it is killed as it connects. So the client is linked only once it has.
connection(Number, Options) ->
    Worker = self(),
    Version = pick(['tlsv1.2', 'tlsv1.3']),
    Payloads = [payload() || _ <- lists:seq(1, 5)],
    {Client, Monitor} = spawn_monitor(fun() ->
        {ok, Socket} = ssl:connect(?LOOPBACK, Number, [{versions, [Version]}, {verify, verify_none} | Options]),
        try link(Worker) catch error:noproc -> exit(too_late) end,
        [ok = ssl:send(Socket, Payload) || Payload <- Payloads],
        [{ok, Payload} = ssl:recv(Socket, 0) || Payload <- Payloads],
        rand:uniform(2) =:= 1 andalso ssl:close(Socket)
    end),
    expect({'DOWN', Monitor, process, Client, normal}).

cipher_state() ->
    Payload = payload(),
    Key = rand:bytes(16),
    Cipher = crypto:crypto_init(aes_128_ctr, Key, Key, true),
    Hash = crypto:hash_update(crypto:hash_init(sha256), Payload),
    timer:sleep(rand:uniform(2) - 1),
    Payload = crypto:crypto_one_time(aes_128_ctr, Key, Key, crypto:crypto_update(Cipher, Payload), false),
    true = crypto:hash_final(Hash) =:= crypto:hash(sha256, Payload).
