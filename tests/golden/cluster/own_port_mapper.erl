%% Where no epmd is installed a node serves its protocol, to OTP's nodes too, and forgets a node that has ended.
%% clause-only: OTP needs its epmd
-module(own_port_mapper).
-export([main/1]).
-include("unix_shell.hrl").

-include("../helpers/lines.hrl").

main(_) ->
    logger:set_primary_config(level, none),
    Path = os:getenv("PATH"),
    os:putenv("PATH", "/nowhere"),
    application:set_env(kernel, inet_dist_use_interface, {127, 0, 0, 1}),
    start(),
    os:putenv("PATH", Path),
    show("names", names()),
    Peer = open_port({spawn, "start_peer two"}, [{line, 80}]),
    receive {Peer, {data, {eol, "ready"}}} -> ok end,
    show("with a peer", {names(), net_adm:ping(two@localhost), net_adm:ping(absent@localhost)}),
    show("a name that is taken", unix_shell("start_node two -eval 'halt().' < /dev/null > /dev/null 2>&1; echo $?")),
    port_close(Peer),
    await(fun() -> names() =:= ["one"] end),
    show("afterwards", names()),
    show("refusals of a name just given up", lists:usort([register_briefly(<<"again">>) || _ <- lists:seq(1, 300)])).

register_briefly(Name) ->
    Port = list_to_integer(os:getenv("ERL_EPMD_PORT")),
    {ok, Socket} = gen_tcp:connect({127, 0, 0, 1}, Port, [binary, {active, false}]),
    Request = <<$x, 1:16, $M, 0, 6:16, 6:16, (byte_size(Name)):16, Name/binary, 0:16>>,
    ok = gen_tcp:send(Socket, <<(byte_size(Request)):16, Request/binary>>),
    {ok, <<_, Refusal, _:32>>} = gen_tcp:recv(Socket, 6),
    ok = gen_tcp:close(Socket),
    Refusal.

%% On a port that was free a moment ago.
start() ->
    {ok, Socket} = gen_tcp:listen(0, [{ip, loopback}]),
    {ok, Port} = inet:port(Socket),
    ok = gen_tcp:close(Socket),
    os:putenv("ERL_EPMD_PORT", integer_to_list(Port)),
    os:putenv("ERL_EPMD_ADDRESS", "127.0.0.1"),
    {ok, _} = net_kernel:start(one@localhost, #{name_domain => shortnames}).

names() -> lists:sort([Name || {Name, _} <- element(2, net_adm:names("localhost"))]).

await(Condition) -> Condition() orelse receive after 5 -> await(Condition) end.
