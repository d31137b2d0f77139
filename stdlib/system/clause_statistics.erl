%% stdlib/system/clause_statistics.erl: erlang:statistics/1 and erlang:memory/1.
-module(clause_statistics).

-export([statistics/1, memory/1, memory_kinds/0]).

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
%% The dirty CPU schedulers come last, and with `_all` the dirty I/O schedulers. Their work is not measured.
statistic(run_queue_lengths) -> column(?QUEUED) ++ [0];
statistic(run_queue_lengths_all) -> column(?QUEUED) ++ [0, 0];
statistic(active_tasks) -> active_tasks() ++ [0];
statistic(active_tasks_all) -> active_tasks() ++ [0, 0];
statistic(Item) when Item =:= run_queue; Item =:= total_run_queue_lengths; Item =:= total_run_queue_lengths_all ->
    lists:sum(column(?QUEUED));
statistic(Item) when Item =:= total_active_tasks; Item =:= total_active_tasks_all ->
    lists:sum(active_tasks());
statistic(scheduler_wall_time) ->
    wall_times(clause_system:setting(scheduler_wall_time), [dirty_cpu_schedulers]);
statistic(scheduler_wall_time_all) ->
    wall_times(clause_system:setting(scheduler_wall_time), [dirty_cpu_schedulers, dirty_io_schedulers]);
statistic(microstate_accounting) -> undefined;
statistic(_) -> unknown_item.

column(Position) -> [element(Position, Figures) || Figures <- clause_system:schedulers()].

active_tasks() ->
    [Queued + map_get(Active, #{false => 0, true => 1}) || {_, _, Queued, Active, _} <- clause_system:schedulers()].

with_increase(Name, Total) -> {Total, max(Total - clause_system:swap_setting(Name, Total), 0)}.

wall_times(0, _) ->
    undefined;
wall_times(1, DirtyKinds) ->
    IdleTimes = column(?IDLE),
    Now = erlang:monotonic_time(),
    Dirty = lists:duplicate(lists:sum([erlang:system_info(Kind) || Kind <- DirtyKinds]), Now),
    [{Id, max(Now - Idle, 0), Now} || {Id, Idle} <- lists:enumerate(IdleTimes ++ Dirty)].

%%% memory

%% Takes no look at any process, so it is as quick with a million of them.
-spec memory([atom()]) -> [{atom(), non_neg_integer()}].
memory(Kinds) ->
    Needed = lists:usort(lists:flatmap(fun parts/1, Kinds)),
    Figures = maps:from_list([{Part, bytes(Part)} || Part <- Needed]),
    [{Kind, memory(Kind, Figures)} || Kind <- Kinds].

-spec memory_kinds() -> [atom()].
memory_kinds() -> [total, processes, processes_used, system, atom, atom_used, binary, code, ets].

%% Code and tables take longer to measure, and are resident anyway.
parts(Kind) when Kind =:= total; Kind =:= system -> [resident, processes, binary, atom];
parts(processes_used) -> [processes];
parts(atom_used) -> [atom];
parts(Kind) -> [Kind].

%% The total is what the VM has resident, or the sum of the parts if that is more: they may have untouched pages.
memory(total, Figures) ->
    {Resident, Parts} = maps:take(resident, Figures),
    max(Resident, lists:sum(maps:values(Parts)));
memory(system, #{processes := Processes} = Figures) -> memory(total, Figures) - Processes;
memory(Kind, Figures) -> map_get(hd(parts(Kind)), Figures).

bytes(resident) -> figure(resident_bytes);
bytes(processes) -> figure(process_bytes);
bytes(binary) -> figure(binary_bytes);
bytes(atom) -> figure(atom_bytes);
bytes(code) -> clause_code:loaded_bytes();
bytes(ets) -> figure(wordsize) * lists:sum(table_words()).

table_words() -> [Words || Table <- ets:all(), Words <- [ets:info(Table, memory)], is_integer(Words)].

figure(Name) -> clause_system:figure(Name).
