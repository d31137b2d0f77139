%% stdlib/distribution/clause_no_network.erl: answers for net_kernel in a file that was packed without OTP's libraries,
%% and so cannot become a node.
-module(clause_no_network).

-export([start/1, start/2, stop/0, get_state/0, nodename/0, longnames/0, epmd_module/0]).
-export([connect_node/1, hidden_connect_node/1, disconnect/1, allow/1, allowed/0, monitor_nodes/1, monitor_nodes/2]).
-export([async_disconnect/1]).
-export([get_net_ticktime/0, set_net_ticktime/1, set_net_ticktime/2, getopts/2, setopts/2]).

-spec start(list()) -> {error, notsup}.
start(_Options) -> {error, notsup}.

-spec start(atom(), map()) -> {error, notsup}.
start(_Name, _Options) -> {error, notsup}.

-spec stop() -> {error, not_found}.
stop() -> {error, not_found}.

-spec get_state() -> #{started := no}.
get_state() -> #{started => no}.

-spec nodename() -> ignored.
nodename() -> ignored.

-spec longnames() -> ignored.
longnames() -> ignored.

-spec epmd_module() -> erl_epmd.
epmd_module() -> erl_epmd.

-spec connect_node(node()) -> ignored.
connect_node(Node) when is_atom(Node) -> ignored.

-spec hidden_connect_node(node()) -> ignored.
hidden_connect_node(Node) when is_atom(Node) -> ignored.

-spec disconnect(node()) -> ignored.
disconnect(_Node) -> ignored.

-spec async_disconnect(node()) -> ok.
async_disconnect(_Node) -> ok.

-spec allow([node()]) -> ignored.
allow(_Nodes) -> ignored.

-spec allowed() -> ignored.
allowed() -> ignored.

%% No node ever comes or goes, so a subscription needs no record.
-spec monitor_nodes(boolean()) -> ok | error.
monitor_nodes(Flag) -> monitor_nodes(Flag, []).

-spec monitor_nodes(boolean(), list() | map()) -> ok | error | {error, term()}.
monitor_nodes(Flag, Options) when is_boolean(Flag), length(Options) >= 0 ->
    Unknown = [Option || Option <- Options, not is_list_option(Option)],
    check_options(Unknown, [Option || {node_type, Type} = Option <- Options, not is_valid(node_type, Type)]);
monitor_nodes(Flag, Options) when is_boolean(Flag), is_map(Options) ->
    Unknown = maps:without([connection_id, nodedown_reason, node_type], Options),
    Bad = maps:filter(fun(Key, Value) -> not is_valid(Key, Value) end, Options),
    check_options(Unknown, [Bad || map_size(Bad) > 0]);
monitor_nodes(Flag, Options) when is_boolean(Flag) ->
    {error, {invalid_options, Options}};
monitor_nodes(_Flag, _Options) ->
    error.

is_list_option({node_type, _}) -> true;
is_list_option(Option) -> Option =:= connection_id orelse Option =:= nodedown_reason.

is_valid(node_type, Type) -> lists:member(Type, [visible, hidden, all]);
is_valid(_, Flag) -> is_boolean(Flag).

check_options(Unknown, _) when Unknown =/= [], Unknown =/= #{} -> {error, {unknown_options, Unknown}};
check_options(_, [Bad | _]) -> {error, {bad_option_value, Bad}};
check_options(_, []) -> ok.

-spec get_net_ticktime() -> ignored.
get_net_ticktime() -> ignored.

-spec set_net_ticktime(pos_integer()) -> ignored.
set_net_ticktime(Seconds) when is_integer(Seconds) -> ignored.

-spec set_net_ticktime(pos_integer(), non_neg_integer()) -> ignored.
set_net_ticktime(Seconds, Transition) when is_integer(Seconds), is_integer(Transition) -> ignored.

-spec getopts(node(), list()) -> ignored.
getopts(Node, Options) when is_atom(Node), is_list(Options) -> ignored.

-spec setopts(node() | new, list()) -> ignored.
setopts(Node, Options) when is_atom(Node), is_list(Options) -> ignored.
