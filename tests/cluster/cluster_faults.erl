%% tests/cluster/cluster_faults.erl: starts five nodes, does harm to one at a time, and judges what they report.
%% It is no node itself: it directs them through their standard input and output.
-module(cluster_faults).

-export([main/1]).

-define(HOSTS, [1, 2, 3, 4, 5]).
%% The first is never killed, so that its memory can be followed.
-define(SUBJECT_HOSTS, [1, 2, 3]).
-define(FAULTS, [cut, stop, kill, brief_cut, brief_stop]).
-define(PATIENCE_MILLISECONDS, 60000).
-define(BRIEF_MILLISECONDS, 700).
%% After this, attempts to connect have ended, and what was queued for them is gone. It is net_setuptime, below.
-define(SETUP_MILLISECONDS, 3000).
-define(CALM_MILLISECONDS, 1000).
%% In a shorter run, memory is still growing as code is loaded and compiled.
-define(SECONDS_TO_JUDGE_MEMORY, 120).

-record(run, {
    commands :: #{pos_integer() => file:filename()},
    peers = #{} :: #{pos_integer() => pid()},
    %% For each host, the last value that its writer knows to be committed.
    committed = #{} :: #{pos_integer() => non_neg_integer()},
    counts = #{} :: #{atom() => non_neg_integer()},
    resident = [] :: [pos_integer()]
}).

-spec main([string()]) -> no_return().
main([Subject, Otp, Seconds, Seed]) ->
    _ = rand:seed(exsss, list_to_integer(Seed)),
    Commands = maps:merge(maps:from_keys(?HOSTS, Otp), maps:from_keys(?SUBJECT_HOSTS, Subject)),
    try
        Started = start(#run{commands = Commands}),
        Deadline = erlang:monotonic_time(second) + list_to_integer(Seconds),
        judge(finish(rounds(0, Deadline, Started)), list_to_integer(Seconds)),
        halt(0)
    catch
        Class:Reason:Stack ->
            [io:format("== ~s~n~s", [Log, os:cmd("tail -n 30 " ++ Log)]) || Log <- filelib:wildcard("*.log")],
            io:format("~ts~nFAILED~n", [erl_error:format_exception(Class, Reason, Stack)]),
            halt(1)
    end.

start(Empty) ->
    _ = [start_port_mapper(Host, Empty) || Host <- ?HOSTS],
    Run = lists:foldl(fun start_node/2, Empty, ?HOSTS),
    ok = call(1, cluster_ledger, create, [all_nodes()], Run),
    lists:foreach(fun(Host) -> start_work(Host, Run) end, ?HOSTS),
    Run.

start_port_mapper(Host, Run) ->
    {Program, Arguments} = on_host(Host, "epmd", Run),
    _ = open_port({spawn_executable, Program}, [{args, Arguments}]),
    Probe = lists:join(" ", [Program | Arguments] ++ ["-names"]),
    await(port_mapper, fun() -> lists:prefix("epmd: up", os:cmd(Probe)) end).

start_node(Host, #run{peers = Peers} = Run) ->
    Log = io_lib:format("[{handler,default,logger_std_h,#{config=>#{file=>\"host~w.log\"}}}]", [Host]),
    Flags =
        "-pa . -setcookie biscuit -start_epmd false +S 2 +sbwt none +sbwtdcpu none +sbwtdio none "
        "-kernel net_ticktime 6 net_setuptime 3 prevent_overlapping_partitions false logger " ++ lists:flatten(Log),
    {ok, Peer, _} = peer:start(#{
        name => node,
        host => address(Host),
        longnames => true,
        connection => standard_io,
        exec => on_host(Host, "erl", Run),
        args => string:lexemes(Flags, " "),
        wait_boot => ?PATIENCE_MILLISECONDS
    }),
    Run#run{peers = Peers#{Host => Peer}}.

start_work(Host, #run{committed = Committed} = Run) ->
    ok = call(Host, cluster_member, start, [all_nodes(), maps:get(Host, Committed, 0)], Run).

on_host(Host, Command, #run{commands = Commands}) ->
    Program = filename:join(map_get(Host, Commands), Command),
    {os:find_executable("ip"), ["netns", "exec", "host" ++ integer_to_list(Host), Program]}.

%%% Faults

rounds(Round, Deadline, Run) ->
    timer:sleep(?CALM_MILLISECONDS),
    case Round >= length(?FAULTS) andalso erlang:monotonic_time(second) >= Deadline of
        true ->
            Run;
        false ->
            Fault = lists:nth(1 + Round rem length(?FAULTS), ?FAULTS),
            Victim = choose(?HOSTS -- [1 || Fault =:= kill]),
            After = inflict(Fault, Victim, collect(Run)),
            rounds(Round + 1, Deadline, After#run{counts = add(#{faults => 1}, After#run.counts)})
    end.

inflict(brief_cut, Victim, Run) ->
    set_cable(Victim, down),
    timer:sleep(?BRIEF_MILLISECONDS),
    set_cable(Victim, up),
    Run;
inflict(brief_stop, Victim, Run) ->
    System = call(Victim, os, getpid, [], Run),
    signal("STOP", System),
    timer:sleep(?BRIEF_MILLISECONDS),
    signal("CONT", System),
    Run;
inflict(cut, Victim, Run) ->
    set_cable(Victim, down),
    await_loss(Victim, Run),
    rejoin_once_alone(Victim, Run);
inflict(stop, Victim, Run) ->
    System = call(Victim, os, getpid, [], Run),
    signal("STOP", System),
    await_loss(Victim, Run),
    set_cable(Victim, down),
    signal("CONT", System),
    rejoin_once_alone(Victim, Run);
inflict(kill, Victim, Run) ->
    signal("KILL", call(Victim, os, getpid, [], Run)),
    await_loss(Victim, Run),
    Restarted = rejoin(Victim, start_node(Victim, Run)),
    start_work(Victim, Restarted),
    Restarted.

await_loss(Victim, Run) ->
    HasLost = fun(Host) -> not lists:member(node_on(Victim), call(Host, cluster_ledger, replicas, [], Run)) end,
    await(nodedown, fun() -> lists:all(HasLost, ?HOSTS -- [Victim]) end).

%% A node that reconnects before it knows of its loss takes locks that the others' Mnesia never releases, on OTP too.
rejoin_once_alone(Victim, Run) ->
    await(isolation, fun() -> call(Victim, erlang, nodes, [], Run) =:= [] end),
    timer:sleep(?SETUP_MILLISECONDS),
    set_cable(Victim, up),
    rejoin(Victim, Run).

%% Mnesia does not mend a partition by itself. As an operator would, this restarts it on the smaller side.
rejoin(Victim, Run) ->
    ok = call(Victim, cluster_ledger, rejoin, [all_nodes()], Run),
    Run.

set_cable(Host, State) -> "" = os:cmd(io_lib:format("ip link set cable~w ~w", [Host, State])).

signal(Name, System) -> "" = os:cmd(["kill -", Name, " ", System]).

%%% Judging

collect(Run) ->
    Collected = lists:foldl(fun collect/2, Run, ?HOSTS),
    {ok, Status} = file:read_file(["/proc/", call(1, os, getpid, [], Run), "/status"]),
    {match, [Kilobytes]} = re:run(Status, "VmRSS:\\s*(\\d+)", [{capture, all_but_first, list}]),
    Collected#run{resident = [list_to_integer(Kilobytes) | Run#run.resident]}.

collect(Host, #run{committed = Committed, counts = Counts} = Run) ->
    case call(Host, cluster_member, report, [], Run) of
        {[], Value, New} -> Run#run{committed = Committed#{Host => Value}, counts = add(New, Counts)};
        {Violations, _, _} -> error({violations, node_on(Host), Violations})
    end.

finish(Running) ->
    _ = [ok = call(Host, cluster_member, stop, [], Running) || Host <- ?HOSTS],
    #run{committed = Committed} = Run = collect(Running),
    [Rows | Copies] = [call(Host, cluster_ledger, rows, [], Run) || Host <- ?HOSTS],
    lists:usort(Copies) =:= [Rows] orelse error({replicas_differ, [Rows | Copies]}),
    {Total, Counters} = maps:take(total, Rows),
    lists:sum(maps:values(Counters)) =:= Total orelse error({half_a_transaction, Rows}),
    _ = [
        error({lost_transactions, node_on(Host), Value, Rows})
     || {Host, Value} <- maps:to_list(Committed), Value =:= 0 orelse map_get(node_on(Host), Rows) < Value
    ],
    Run.

judge(#run{counts = Counts, resident = Resident}, Seconds) ->
    Names = [faults, signals, monitors, broken_sessions, transactions],
    Figures = [maps:get(Name, Counts, 0) || Name <- Names],
    io:format("~w faults; ~w signals; ~w monitors; ~w broken sessions; ~w transactions~n", Figures),
    [_, Second, _, Last] = Quarters = [median(Quarter) || Quarter <- quarters(lists:reverse(Resident))],
    io:format("resident memory by quarter: ~w, ~w, ~w and ~w kB~n", Quarters),
    lists:member(0, Figures) andalso error(idle),
    Seconds >= ?SECONDS_TO_JUDGE_MEMORY andalso Last > 1.1 * Second andalso error(memory_grows).

quarters(List) ->
    Size = length(List) div 4,
    [lists:sublist(List, length(List) - Left * Size + 1, Size) || Left <- [4, 3, 2, 1]].

median(List) -> lists:nth((length(List) + 1) div 2, lists:sort(List)).

add(New, Counts) -> maps:merge_with(fun(_, Left, Right) -> Left + Right end, New, Counts).

choose(List) -> lists:nth(rand:uniform(length(List)), List).

address(Host) -> "10.0.0." ++ integer_to_list(Host).

node_on(Host) -> list_to_atom("node@" ++ address(Host)).

all_nodes() -> [node_on(Host) || Host <- ?HOSTS].

call(Host, Module, Function, Arguments, #run{peers = Peers}) ->
    peer:call(map_get(Host, Peers), Module, Function, Arguments, 2 * ?PATIENCE_MILLISECONDS).

await(What, Condition) -> await(What, Condition, erlang:monotonic_time(millisecond) + ?PATIENCE_MILLISECONDS).

await(What, Condition, Deadline) ->
    case Condition() of
        true ->
            ok;
        false ->
            erlang:monotonic_time(millisecond) < Deadline orelse error({timeout, What}),
            timer:sleep(50),
            await(What, Condition, Deadline)
    end.
