%% What a node tells of its peers and its ties to them, abandoned spawns, names given by a peer, and stalled peers.
%% no-windows: it stops a peer with SIGSTOP
-module(node_details).
-export([main/1]).

-include("../helpers/lines.hrl").

main(_) ->
    logger:set_primary_config(level, none),
    process_flag(trap_exit, true),
    Two = start_peer(two),
    ok = net_kernel:monitor_nodes(true, [nodedown_reason, {node_type, all}, connection_id]),
    ok = net_kernel:monitor_nodes(true, #{}),
    Pid = spawn_link(Two, fun obey/0),
    show("events", lists:sort([event(), event()])),
    show("nodes", nodes(connected, #{node_type => true})),
    show("controllers", [{Node, is_port(Port)} || {Node, Port} <- erlang:system_info(dist_ctrl)]),
    ties(Two, Pid),
    abandoning(Two),
    show("named by a peer", os:cmd(
        "start_node undefined -eval '"
        " Monitor = monitor(process, {rex, one@localhost}), receive {_, Monitor, _, _, noconnection} -> ok end,"
        " monitor_node(one@localhost, true), receive {nodedown, _} -> ok end,"
        " true = net_kernel:connect_node(one@localhost),"
        " io:write(erpc:call(one@localhost, erlang, node, [self()]) =:= node()), halt().' < /dev/null")),
    show("its events", [element(1, event()) || _ <- [up, down]]),
    stalling(Two, Pid).

ties(Two, Pid) ->
    Self = self(),
    Monitors = [monitor(process, Target) || Target <- [Pid, {rex, Two}]],
    run(Pid, fun() -> monitor(process, Self) end),
    [{links, Links}, {monitors, Watched}, {monitored_by, By}] = process_info(Self, [links, monitors, monitored_by]),
    show("ties", {lists:member(Pid, Links), Watched -- [{process, Pid}], lists:member(Pid, By)}),
    [demonitor(Monitor) || Monitor <- Monitors],
    show("seen there", run(Pid, fun() -> process_info(self(), [links, monitored_by]) end) =:=
                           [{links, [Self]}, {monitored_by, []}]),
    group_leader(Self, Pid),
    show("group leader", run(Pid, fun erlang:group_leader/0) =:= Self),
    Tagged = monitor(process, {nobody, Two}, [{tag, gone}]),
    show("tag", receive {gone, Tagged, process, Item, Why} -> {Item, Why} end),
    Killer = spawn_link(Two, erlang, exit, [kill]),
    show("a link's kill is trapped", receive {'EXIT', Killer, Reason} -> Reason end).

%% The peer is stopped, so it cannot answer in time.
abandoning(Two) ->
    Self = self(),
    System = erpc:call(Two, os, getpid, []),
    stop(System),
    Child = fun() -> Self ! started end,
    Request = spawn_request(Two, erlang, apply, [Child, []], [monitor]),
    show("abandon", [spawn_request_abandon(Request), spawn_request_abandon(Request)]),
    os:cmd("kill -CONT " ++ System),
    receive started -> ok end,
    show("left", process_info(self(), [messages, monitors])).

stalling(Two, Pid) ->
    System = erpc:call(Two, os, getpid, []),
    stop(System),
    show("a full connection", fill(Pid, binary:copy(<<0>>, 50000))),
    {_, Sender} = spawn_monitor(fun() -> Pid ! binary:copy(<<0>>, 2000000), exit(resumed) end),
    show("disconnect", disconnect_node(Two)),
    os:cmd("kill -CONT " ++ System),
    show("events", lists:sort([event(), event()])),
    show("link", receive {'EXIT', Pid, Why} -> Why end),
    show("a waiting sender", receive {'DOWN', Sender, process, _, Reason} -> Reason end).

stop(System) ->
    os:cmd("kill -STOP " ++ System ++
           "; while grep -q '^State:.[RS]' /proc/" ++ System ++ "/task/*/status; do :; done").

fill(Pid, Data) ->
    case erlang:send(Pid, Data, [nosuspend]) of
        ok -> fill(Pid, Data);
        Refusal -> Refusal
    end.

event() ->
    receive
        {Kind, Node, Facts} when Kind =:= nodeup; Kind =:= nodedown -> {Kind, Node, without_id(Facts)}
    end.

without_id(Facts) when is_map(Facts) -> Facts;
without_id(Facts) -> lists:keyreplace(connection_id, 1, Facts, {connection_id, some}).

obey() -> receive {run, From, Fun} -> From ! {self(), Fun()}, obey() end.

run(Pid, Fun) ->
    Pid ! {run, self(), Fun},
    receive {Pid, Result} -> Result end.

start_peer(Name) ->
    Port = open_port({spawn, "start_peer " ++ atom_to_list(Name)}, [{line, 80}]),
    receive {Port, {data, {eol, "ready"}}} -> list_to_atom(atom_to_list(Name) ++ "@localhost") end.
