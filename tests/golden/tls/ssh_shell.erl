%% A client with a terminal edits lines in the Erlang shell of an ssh daemon.
-module(ssh_shell).
-export([main/1]).

main(_) ->
    logger:set_primary_config(level, none),
    {ok, _} = application:ensure_all_started(ssh),
    HostKey = public_key:pem_entry_encode('ECPrivateKey', public_key:generate_key({namedCurve, secp256r1})),
    ok = file:write_file("ssh_host_ecdsa_key", public_key:pem_encode([HostKey])),
    {ok, Daemon} = ssh:daemon({127, 0, 0, 1}, 0, [{system_dir, "."}, {user_dir, "."}, {shell, {shell, start, []}},
                                                  {pwdfun, fun(_, Password) -> Password =:= "marmalade" end}]),
    {ok, Info} = ssh:daemon_info(Daemon),
    {ok, Connection} = ssh:connect({127, 0, 0, 1}, proplists:get_value(port, Info), [
        {user, "ada"}, {password, "marmalade"}, {user_dir, "."}, {user_interaction, false},
        {silently_accept_hosts, true}
    ]),
    {ok, Channel} = ssh_connection:session_channel(Connection, infinity),
    success = ssh_connection:ptty_alloc(Connection, Channel, [{term, "xterm"}, {width, 80}, {height, 24}]),
    ok = ssh_connection:shell(Connection, Channel),
    await("(1> )", <<>>),
    Enter = fun(Keys) ->
        ok = ssh_connection:send(Connection, Channel, Keys),
        io:format("~s~n", [await("{answer,(\\d+)}", <<>>)])
    end,
    Enter("{answer, 11 * 19\d3}.\r"),
    Enter("{answer, 2 * 1}.\^B\^B\^B2\^E\r").

await(Pattern, Seen) ->
    case re:run(Seen, Pattern, [{capture, all_but_first, list}]) of
        nomatch -> receive {ssh_cm, _, {data, _, 0, Data}} -> await(Pattern, <<Seen/binary, Data/binary>>) end;
        {match, [Found]} -> Found
    end.
