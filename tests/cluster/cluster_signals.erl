%% tests/cluster/cluster_signals.erl: checks the promises about signals between two nodes.
%%
%% A probe holds one session after another with a sink that it spawns on the other node. Until their link breaks, the
%% sink must get every numbered signal, of whatever kind, in order. Each node's listener outlives the connections, and
%% allows a gap in the numbers only after a nodedown.
-module(cluster_signals).

-export([probe/1, listen/0, sink/1]).

-define(SIGNALS, 200).
-define(MONITORS, 3).
-define(PATIENCE_MILLISECONDS, 45000).

-spec probe(node()) -> ok.
probe(Other) ->
    process_flag(trap_exit, true),
    ok = net_kernel:monitor_nodes(true),
    sessions(Other, 0).

sessions(Other, Sent) ->
    case cluster_member:is_stopping() of
        true -> ok;
        false -> sessions(Other, session(Other, Sent))
    end.

session(Other, Sent) ->
    expect_nothing(),
    Request = spawn_request(Other, ?MODULE, sink, [self()], [link, monitor]),
    receive
        {spawn_reply, Request, ok, Sink} ->
            converse(Sink, Request, Sent);
        {spawn_reply, Request, error, noconnection} ->
            timer:sleep(100),
            Sent
    after ?PATIENCE_MILLISECONDS -> exit({no_spawn_reply, Other})
    end.

converse(Sink, Request, Sent) ->
    Monitors = [monitor(process, Sink) || _ <- lists:seq(1, ?MONITORS)],
    receive
        {Sink, Alias} ->
            lists:foreach(fun(Number) -> signal(Sink, Alias, Number, Sent) end, lists:seq(1, ?SIGNALS)),
            Sink ! {stop, ?SIGNALS + 1},
            conclude(Sink, await_down(Request), Monitors),
            Sent + ?SIGNALS;
        {'DOWN', Request, process, _, Reason} ->
            conclude(Sink, Reason, Monitors),
            Sent
    after ?PATIENCE_MILLISECONDS -> exit({no_greeting, Sink})
    end.

signal(Sink, Alias, Number, Sent) ->
    {?MODULE, node(Sink)} ! {self(), Sent + Number},
    Number rem 10 =:= 0 andalso timer:sleep(25),
    case rand:uniform(1000) of
        1 -> Sink ! {large, Number, binary:copy(<<Number>>, 1500000)};
        Chance when Chance < 10 -> Sink ! {large, Number, binary:copy(<<Number>>, 100000)};
        Chance when Chance < 300 -> Alias ! {plain, Number};
        Chance when Chance < 600 -> exit(Sink, {plain, Number});
        _ -> Sink ! {plain, Number}
    end.

conclude(Sink, Reason, Monitors) ->
    Other = node(Sink),
    lists:foreach(fun await_down/1, Monitors),
    cluster_member:count(monitors, 1 + ?MONITORS),
    receive
        {'EXIT', Sink, Told} when Told =:= Reason; Told =:= noconnection; Reason =:= noconnection -> ok
    after ?PATIENCE_MILLISECONDS -> exit({no_exit, Sink, Reason})
    end,
    case Reason of
        complete ->
            cluster_member:count(signals, 2 * ?SIGNALS);
        noconnection ->
            receive
                {nodedown, Other} -> cluster_member:count(broken_sessions, 1)
            after ?PATIENCE_MILLISECONDS -> exit({no_nodedown, Sink})
            end;
        _ ->
            exit({sink_failed, Sink, Reason})
    end.

await_down(Monitor) ->
    receive
        {'DOWN', Monitor, process, _, Reason} -> Reason
    after ?PATIENCE_MILLISECONDS -> exit({monitor_never_fired, Monitor})
    end.

%% A monitor or a link that has fired twice shows here.
expect_nothing() ->
    receive
        {Event, _Node} when Event =:= nodeup; Event =:= nodedown -> expect_nothing();
        Stray -> exit({stray, Stray})
    after 0 -> ok
    end.

-spec sink(pid()) -> no_return().
sink(Probe) ->
    process_flag(trap_exit, true),
    %% After a reconnection the greeting would reach a probe that has moved on.
    _ = erlang:send(Probe, {self(), alias()}, [noconnect]),
    drain(1).

drain(Number) ->
    receive
        {plain, Number} -> drain(Number + 1);
        {'EXIT', _, {plain, Number}} -> drain(Number + 1);
        {large, Number, Data} ->
            Data =:= binary:copy(<<Number>>, byte_size(Data)) orelse exit({damaged, Number}),
            drain(Number + 1);
        {stop, Number} -> exit(complete);
        {'EXIT', _, noconnection} -> exit(noconnection);
        Other -> exit({expected, Number, Other})
    end.

-spec listen() -> no_return().
listen() ->
    ok = net_kernel:monitor_nodes(true),
    register(?MODULE, self()),
    listen(#{}).

%% By node: its probe, the last number from that, and whether the node has been down since.
listen(Known) ->
    receive
        {nodeup, _} ->
            listen(Known);
        {nodedown, Node} ->
            listen(maps:map(fun(Key, {Probe, Last, Down}) -> {Probe, Last, Down orelse Key =:= Node} end, Known));
        {Probe, Number} ->
            case maps:get(node(Probe), Known, {none, 0, true}) of
                {Probe, Last, false} when Number =:= Last + 1 -> ok;
                {Probe, Last, true} when Number > Last -> ok;
                {Earlier, _, true} when Earlier =/= Probe -> ok;
                Before -> exit({out_of_order, Probe, Number, Before})
            end,
            listen(Known#{node(Probe) => {Probe, Number, false}})
    end.
