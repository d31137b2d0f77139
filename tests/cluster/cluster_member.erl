%% tests/cluster/cluster_member.erl: one node's workers, and the record of what they have done and found.
%% A worker reports a broken promise by crashing.
-module(cluster_member).

-export([start/2, stop/0, report/0]).
-export([count/2, note_committed/1, is_stopping/0]).

-record(state, {workers :: [reference()], violations = [] :: list(), committed :: integer(), counts = #{} :: map()}).

-spec start([node()], non_neg_integer()) -> ok.
start(Nodes, Committed) -> proc_lib:start(erlang, apply, [fun init/2, [Nodes, Committed]]).

%% Returns once every worker has finished its round.
-spec stop() -> ok.
stop() ->
    persistent_term:put(?MODULE, stopping),
    ask(await_workers).

%% The counts are those since the last report.
-spec report() -> {Violations :: list(), Committed :: non_neg_integer(), #{atom() => pos_integer()}}.
report() -> ask(report).

-spec count(atom(), non_neg_integer()) -> term().
count(Name, Amount) -> ?MODULE ! {count, Name, Amount}.

-spec note_committed(pos_integer()) -> term().
note_committed(Value) -> ?MODULE ! {committed, Value}.

-spec is_stopping() -> boolean().
is_stopping() -> persistent_term:get(?MODULE, running) =:= stopping.

ask(Request) ->
    ?MODULE ! {Request, self()},
    receive
        {?MODULE, Answer} -> Answer
    end.

init(Nodes, Committed) ->
    register(?MODULE, self()),
    _ = spawn_monitor(cluster_signals, listen, []),
    Writer = spawn_monitor(cluster_ledger, write, [Committed]),
    Probes = [spawn_monitor(cluster_signals, probe, [Other]) || Other <- Nodes -- [node()]],
    proc_lib:init_ack(ok),
    serve(#state{workers = [Monitor || {_, Monitor} <- [Writer | Probes]], committed = Committed}).

serve(#state{workers = Workers, violations = Violations, counts = Counts} = State) ->
    receive
        {count, Name, Amount} ->
            serve(State#state{counts = Counts#{Name => maps:get(Name, Counts, 0) + Amount}});
        {committed, Value} ->
            serve(State#state{committed = Value});
        {'DOWN', Monitor, process, _, Reason} ->
            serve(State#state{workers = Workers -- [Monitor], violations = [Reason || Reason =/= normal] ++ Violations});
        {report, From} ->
            From ! {?MODULE, {Violations, State#state.committed, Counts}},
            serve(State#state{counts = #{}});
        {await_workers, From} when Workers =:= [] ->
            From ! {?MODULE, ok},
            serve(State)
    end.
