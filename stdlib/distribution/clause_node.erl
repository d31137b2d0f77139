%% stdlib/distribution/clause_node.erl: makes this VM a node, by starting OTP's net_kernel and what it relies on, and
%% says which nodes it knows. vm/distribution holds the connections.
-module(clause_node).

-export([boot/0, start/1, is_alive/0, nodes/1, controllers/0, busy_limit/0]).
-export([start_supervisor/1, creation/0, connections/0, monitor_node/2, set_busy_limit/1]).
-export_type([kind/0]).

-type kind() :: visible | hidden | connected | this | known.

%% A message from another node cannot wait for a service to start, so a node has them all.
-define(SERVICES, [kernel, code_server, standard_error, inet_db, rex, global, erl_signal_server, kernel_refc]).

%% For erl's flags -name and -sname.
-spec boot() -> ok.
boot() ->
    case clause_flags:first(sname, clause_flags:first(name, none)) of
        none -> ok;
        Name -> boot(Name, clause_parameters:get(start_distribution, true))
    end.

boot(_Name, false) ->
    ok;
boot(Name, _) ->
    prepare(listens(Name)),
    Child = #{id => net_sup, start => {erl_distribution, start_link, []}, type => supervisor},
    case clause_services:add_to_kernel(kernel_sup, Child) of
        {ok, _} -> ready = clause_services:ensure(global_group), follow(master());
        {error, {Reason, _}} -> clause_boot:fail("the node ~ts could not start: ~0tp", [Name, Reason])
    end.

%% With -master, as from module slave, `user` and the file server pass requests on to that node's, and so must wait
%% for the network.
master() -> clause_flags:first(master, none).

follow(none) ->
    ok;
follow(Master) ->
    ready = clause_services:ensure(file_server_2),
    case erpc:call(list_to_atom(Master), erlang, whereis, [user]) of
        User when is_pid(User) ->
            _ = clause_stdio:step_aside(),
            _ = whereis(user) =:= undefined andalso register(user, spawn(fun() -> relay(User) end)),
            ok;
        _ ->
            ok
    end.

relay(User) ->
    receive
        Request -> User ! Request
    end,
    relay(User).

%% For net_kernel:start/2, in place of erl_distribution:start/1.
-spec start(map()) -> supervisor:startchild_ret().
start(#{name := Name} = Options) ->
    prepare(maps:get(dist_listen, Options, true) andalso listens(atom_to_list(Name))),
    _ = clause_services:ensure(global_group),
    ?MODULE:start_supervisor(Options).

%% The name `undefined` asks the first peer for a name.
listens(Name) ->
    hd(string:split(Name, "@")) =/= "undefined" andalso clause_flags:first(dist_listen, "true") =/= "false".

prepare(Listens) ->
    lists:foreach(fun clause_services:ensure/1, ?SERVICES ++ [file_server_2 || master() =:= none]),
    ok = ?MODULE:set_busy_limit(busy_limit()),
    _ = Listens andalso clause_epmd:is_wanted() andalso clause_epmd:provide(),
    ok.

-spec busy_limit() -> pos_integer().
busy_limit() ->
    case clause_flags:emulator(zdbbl) of
        undefined -> 1024 * 1024;
        Kilobytes -> Kilobytes * 1024
    end.

-spec is_alive() -> boolean().
is_alive() ->
    node() =/= nonode@nohost orelse (whereis(net_kernel) =/= undefined andalso erts_internal:dynamic_node_name()).

-spec nodes([kind()]) -> [{node(), #{connection_id := integer() | undefined, node_type := kind()}}].
nodes(Kinds) ->
    Wants = fun(Names) -> lists:any(fun(Name) -> lists:member(Name, Kinds) end, Names) end,
    Connections = ?MODULE:connections(),
    Up = [{Node, Id, Type} || {Node, Id, Type, _} <- Connections, Type =/= pending],
    Others =
        case Wants([known]) of
            true -> lists:usort(clause_system:figure(other_nodes) ++ [Node || {Node, _, _, _} <- Connections]);
            false -> []
        end,
    Rows =
        [Row || {_, _, Type} = Row <- Up, Wants([Type, connected, known])] ++
            [{Node, undefined, known} || Node <- Others, Node =/= node(), not lists:keymember(Node, 1, Up)] ++
            [{node(), undefined, this} || Wants([this, known])],
    [{Node, #{connection_id => Id, node_type => Type}} || {Node, Id, Type} <- Rows].

-spec controllers() -> [{node(), pid() | port()}].
controllers() -> [{Node, Controller} || {Node, _, Type, Controller} <- ?MODULE:connections(), Type =/= pending].

%%% Builtins

%% OTP's own erl_distribution:start/1.
-spec start_supervisor(map()) -> supervisor:startchild_ret().
start_supervisor(_Options) -> erlang:nif_error(undefined).

-spec creation() -> non_neg_integer().
creation() -> erlang:nif_error(undefined).

-spec connections() -> [{node(), integer(), visible | hidden | pending, pid() | port() | undefined}].
connections() -> erlang:nif_error(undefined).

%% Gives false if this node is not alive.
-spec monitor_node(node(), boolean()) -> boolean().
monitor_node(_Node, _Flag) -> erlang:nif_error(undefined).

-spec set_busy_limit(non_neg_integer()) -> ok.
set_busy_limit(_Bytes) -> erlang:nif_error(undefined).
