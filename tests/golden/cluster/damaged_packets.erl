%% A damaged or oversized packet ends its own connection, and no other.
%% clause-only: OTP takes a packet of any size, and names other reasons
-module(damaged_packets).
-export([main/1]).

-include("../helpers/lines.hrl").

main(_) ->
    logger:set_primary_config(level, none),
    Two = start_peer(two),
    Bystander = start_peer(three),
    Witness = spawn_link(Bystander, timer, sleep, [infinity]),
    ok = net_kernel:monitor_nodes(true, [nodedown_reason, {node_type, all}]),
    [show(Label, outcome(Two, Bytes)) || {Label, Bytes} <- inputs()],
    show("the other connection", erpc:call(Bystander, erlang, is_process_alive, [Witness])).

inputs() ->
    [
        {"no header", packet(<<1, 2, 3>>)},
        {"half a term", packet(<<131, 68, 0, 104, 3, 97>>)},
        {"not a tuple", signal([hello])},
        {"unknown operation", signal([{99, a, b}])},
        {"a message without content", signal([{2, '', self()}])},
        {"a link from an atom", signal([{1, nobody, self()}])},
        {"cached atoms", packet(<<131, 68, 1, 0, 0, 0>>)},
        {"a fragment of nothing", packet(<<131, 70, 1:64, 1:64, 0>>)},
        {"a fragment out of turn", [packet(<<131, 69, 1:64, 3:64, 0>>), packet(<<131, 70, 1:64, 1:64, 0>>)]},
        {"four gigabytes", <<16#fffffff0:32, 0>>}
    ].

packet(Bytes) -> [<<(iolist_size(Bytes)):32>>, Bytes].

signal(Terms) -> packet([112 | [term_to_binary(Term) || Term <- Terms]]).

%% The peer writes the bytes on its own socket of the connection.
outcome(Two, Bytes) ->
    await(fun() -> net_adm:ping(Two) =:= pong end),
    One = node(),
    Writer = spawn(Two, fun() ->
        {_, Socket} = lists:keyfind(One, 1, erlang:system_info(dist_ctrl)),
        receive go -> ok end,
        ok = inet:setopts(Socket, [{packet, raw}]),
        gen_tcp:send(Socket, Bytes)
    end),
    Writer ! go,
    receive {nodedown, Two, Facts} -> proplists:get_value(nodedown_reason, Facts) end.

await(Condition) -> Condition() orelse receive after 5 -> await(Condition) end.

start_peer(Name) ->
    Port = open_port({spawn, "start_peer " ++ atom_to_list(Name) ++ " -hidden"}, [{line, 80}]),
    receive {Port, {data, {eol, "ready"}}} -> list_to_atom(atom_to_list(Name) ++ "@localhost") end.
