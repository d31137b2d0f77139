%% tests/cluster/cluster_ledger.erl: a majority table of Mnesia's, with a copy on each node's disk.
%%
%% Each transaction adds one to its node's counter and to the total, and checks that the counter has not gone back.
-module(cluster_ledger).

-export([create/1, rejoin/1, replicas/0, rows/0, write/1]).

-define(TRANSACTION, cluster_transaction).
-define(LOAD_MILLISECONDS, 60000).
%% Too short for a lost connection to be replaced.
-define(ANSWER_MILLISECONDS, 1500).

-spec create([node()]) -> ok.
create(Nodes) ->
    ok = mnesia:create_schema(Nodes),
    _ = [ok = erpc:call(Node, mnesia, start, []) || Node <- Nodes],
    {atomic, ok} = mnesia:create_table(ledger, [{disc_copies, Nodes}, {majority, true}]),
    ok.

-spec rejoin([node()]) -> ok.
rejoin(Nodes) ->
    stopped = mnesia:stop(),
    %% A transaction that began as Mnesia was stopping waits for its manager for ever, on OTP too.
    _ = [exit(Pid, kill) || Pid <- [whereis(?TRANSACTION)], is_pid(Pid)],
    lists:foreach(fun connect/1, Nodes),
    ok = mnesia:start(),
    mnesia:wait_for_tables([ledger], ?LOAD_MILLISECONDS).

%% A ping, since a connection may be dead without this node knowing yet.
connect(Node) ->
    case net_adm:ping(Node) of
        pong ->
            ok;
        pang ->
            timer:sleep(100),
            connect(Node)
    end.

-spec replicas() -> [node()].
replicas() -> mnesia:table_info(ledger, where_to_write).

%% This node's own copy.
-spec rows() -> #{atom() => pos_integer()}.
rows() -> maps:from_list([{Key, Value} || {ledger, Key, Value} <- ets:tab2list(ledger)]).

-spec write(non_neg_integer()) -> ok.
write(Committed) ->
    timer:sleep(100),
    case cluster_member:is_stopping() of
        true -> ok;
        false -> write(transact(Committed))
    end.

%% In a process of its own, which Mnesia may kill as it stops.
transact(Committed) ->
    {_, Monitor} = spawn_monitor(fun() ->
        register(?TRANSACTION, self()),
        Outcome = mnesia:sync_transaction(fun() -> {increment(total), increment(node())} end),
        exit({Outcome, has_reached_majority()})
    end),
    receive
        {'DOWN', Monitor, process, _, {{atomic, {_, Value}}, true}} ->
            Value > Committed orelse exit({lost_transaction, Committed, Value}),
            cluster_member:count(transactions, 1),
            cluster_member:note_committed(Value),
            Value;
        {'DOWN', Monitor, process, _, _} ->
            Committed
    end.

%% For a majority table, Mnesia says `atomic` once it has sent its decision. If that reaches nobody, the others abort.
%% A node that answers a later call on the same connection has the decision.
has_reached_majority() ->
    Answers = erpc:multicall(mnesia:system_info(running_db_nodes), erlang, node, [], ?ANSWER_MILLISECONDS),
    2 * length([Node || {ok, Node} <- Answers]) > length(mnesia:system_info(db_nodes)).

increment(Key) ->
    Value = 1 + lists:sum([Old || {ledger, _, Old} <- mnesia:read(ledger, Key, write)]),
    ok = mnesia:write({ledger, Key, Value}),
    Value.
