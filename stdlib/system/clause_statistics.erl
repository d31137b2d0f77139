%% stdlib/system/clause_statistics.erl: erlang:statistics/1 and erlang:memory/0.
-module(clause_statistics).

-export([statistics/1, memory/0]).

%% Positions in what clause_system:schedulers/0 gives.
-define(REDUCTIONS, 1).
-define(SWITCHES, 2).
-define(QUEUED, 3).
-define(IDLE, 5).

%%% statistics

-spec statistics(term()) -> {ok, term()} | error.
statistics(Item) ->
    case statistic(Item) of
        unknown_item -> error;
        Value -> {ok, Value}
    end.

statistic(runtime) -> with_increase(runtime, figure(cpu_milliseconds));
statistic(wall_clock) -> with_increase(wall_clock, erlang:monotonic_time(millisecond));
statistic(Item) when Item =:= reductions; Item =:= exact_reductions ->
    with_increase(Item, lists:sum(column(?REDUCTIONS)));
statistic(context_switches) -> {lists:sum(column(?SWITCHES)), 0};
statistic(garbage_collection) -> {figure(collections), figure(words_reclaimed), 0};
statistic(io) ->
    {Input, Output} = clause_system:port_traffic(),
    {{input, Input}, {output, Output}};
%% The dirty CPU scheduler comes last, and with `_all` the dirty I/O scheduler. No job waits for either.
statistic(run_queue_lengths) -> column(?QUEUED) ++ [0];
statistic(run_queue_lengths_all) -> column(?QUEUED) ++ [0, 0];
statistic(active_tasks) -> active_tasks() ++ [0];
statistic(active_tasks_all) -> active_tasks() ++ [0, 0];
statistic(Item) when Item =:= run_queue; Item =:= total_run_queue_lengths; Item =:= total_run_queue_lengths_all ->
    lists:sum(column(?QUEUED));
statistic(Item) when Item =:= total_active_tasks; Item =:= total_active_tasks_all ->
    lists:sum(active_tasks());
statistic(scheduler_wall_time) -> wall_times(clause_system:setting(scheduler_wall_time), 1);
statistic(scheduler_wall_time_all) -> wall_times(clause_system:setting(scheduler_wall_time), 2);
statistic(microstate_accounting) -> undefined;
statistic(_) -> unknown_item.

column(Position) -> [element(Position, Figures) || Figures <- clause_system:schedulers()].

active_tasks() ->
    [Queued + map_get(Active, #{false => 0, true => 1}) || {_, _, Queued, Active, _} <- clause_system:schedulers()].

with_increase(Name, Total) -> {Total, max(Total - clause_system:swap_setting(Name, Total), 0)}.

wall_times(0, _) ->
    undefined;
wall_times(1, DirtySchedulers) ->
    IdleTimes = column(?IDLE),
    Now = erlang:monotonic_time(),
    Dirty = lists:duplicate(DirtySchedulers, Now),
    [{Id, max(Now - Idle, 0), Now} || {Id, Idle} <- lists:enumerate(IdleTimes ++ Dirty)].

%%% memory

%% The total is what the VM has resident, or the sum of the parts if that is more; `system` is all but the processes.
-spec memory() -> [{atom(), non_neg_integer()}].
memory() ->
    Usage = [Items || Pid <- processes(), [_, _] = Items <- [process_info(Pid, [memory, binary])]],
    Processes = lists:sum([Bytes || [{memory, Bytes}, _] <- Usage]),
    Buffers = maps:from_list([{Id, Bytes} || [_, {binary, Held}] <- Usage, {Id, Bytes, _} <- Held]),
    Binaries = lists:sum(maps:values(Buffers)),
    Tables = figure(wordsize) * lists:sum(table_words()),
    Atoms = figure(atom_bytes),
    Code = clause_code:loaded_bytes(),
    Total = max(figure(resident_bytes), Processes + Binaries + Tables + Atoms + Code),
    [
        {total, Total},
        {processes, Processes},
        {processes_used, Processes},
        {system, Total - Processes},
        {atom, Atoms},
        {atom_used, Atoms},
        {binary, Binaries},
        {code, Code},
        {ets, Tables}
    ].

table_words() -> [Words || Table <- ets:all(), Words <- [ets:info(Table, memory)], is_integer(Words)].

figure(Name) -> clause_system:figure(Name).
