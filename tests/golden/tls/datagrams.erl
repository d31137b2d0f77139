%% A DTLS client verifies its server, and they exchange messages.
-module(datagrams).
-export([main/1]).
-include_lib("public_key/include/public_key.hrl").

main(_) ->
    {ok, _} = application:ensure_all_started(ssl),
    Key = [{key, {namedCurve, secp256r1}}, {digest, sha256}],
    Name = #'Extension'{extnID = ?'id-ce-subjectAltName', critical = false, extnValue = [{dNSName, "shop.test"}]},
    Identity = public_key:pkix_test_data(#{root => Key, peer => [{extensions, [Name]} | Key]}),
    Options = [{protocol, dtls}, binary, {active, false}],
    {ok, Listener} = ssl:listen(0, [{ip, {127, 0, 0, 1}} | Options ++ Identity]),
    {ok, {Address, Port}} = ssl:sockname(Listener),
    spawn_link(fun() -> serve(Listener) end),
    Trust = [{verify, verify_peer}, lists:keyfind(cacerts, 1, Identity), {server_name_indication, "shop.test"}],
    {ok, Socket} = ssl:connect(Address, Port, Trust ++ Options),
    io:format("~w~n", [ssl:connection_information(Socket, [protocol])]),
    [io:format("~w ~p~n", [ssl:send(Socket, Text), ssl:recv(Socket, 0)]) || Text <- ["tea", "jam"]].

serve(Listener) ->
    {ok, Plain} = ssl:transport_accept(Listener),
    {ok, Socket} = ssl:handshake(Plain),
    echo(Socket).

echo(Socket) ->
    case ssl:recv(Socket, 0) of
        {ok, Text} ->
            ok = ssl:send(Socket, string:uppercase(Text)),
            echo(Socket);
        {error, _} ->
            ok
    end.
