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
%% The dirty CPU schedulers come last, and with `_all` the dirty I/O schedulers.
statistic(run_queue_lengths) -> column(?QUEUED) ++ [dirty_queue(cpu)];
statistic(run_queue_lengths_all) -> statistic(run_queue_lengths) ++ [dirty_queue(io)];
statistic(active_tasks) -> active_tasks() ++ [dirty_tasks(cpu)];
statistic(active_tasks_all) -> statistic(active_tasks) ++ [dirty_tasks(io)];
statistic(Item) when Item =:= run_queue; Item =:= total_run_queue_lengths -> lists:sum(statistic(run_queue_lengths));
statistic(total_run_queue_lengths_all) -> lists:sum(statistic(run_queue_lengths_all));
statistic(total_active_tasks) -> lists:sum(statistic(active_tasks));
statistic(total_active_tasks_all) -> lists:sum(statistic(active_tasks_all));
statistic(scheduler_wall_time) -> wall_times(clause_system:setting(scheduler_wall_time), [cpu]);
statistic(scheduler_wall_time_all) -> wall_times(clause_system:setting(scheduler_wall_time), [cpu, io]);
statistic(microstate_accounting) -> microstates(clause_trace:microstates());
statistic(_) -> unknown_item.

column(Position) -> [element(Position, Figures) || Figures <- clause_system:schedulers()].

active_tasks() ->
    [Queued + map_get(Active, #{false => 0, true => 1}) || {_, _, Queued, Active, _} <- clause_system:schedulers()].

dirty_queue(Kind) -> element(1, clause_system:dirty_figures(Kind)).

dirty_tasks(Kind) ->
    {Queued, Threads} = clause_system:dirty_figures(Kind),
    Queued + length([active || {true, _} <- Threads]).

with_increase(Name, Total) -> {Total, max(Total - clause_system:swap_setting(Name, Total), 0)}.

wall_times(0, _) ->
    undefined;
wall_times(1, DirtyKinds) ->
    IdleTimes = column(?IDLE),
    Now = erlang:monotonic_time(),
    Dirty = [Busy || Kind <- DirtyKinds, {_, Busy} <- element(2, clause_system:dirty_figures(Kind))],
    [{Id, max(Busy, 0), Now} || {Id, Busy} <- lists:enumerate([Now - Idle || Idle <- IdleTimes] ++ Dirty)].

microstates([]) ->
    undefined;
microstates(Threads) ->
    Kinds = [
        {scheduler, schedulers}, {dirty_cpu_scheduler, dirty_cpu_schedulers}, {dirty_io_scheduler, dirty_io_schedulers}
    ],
    Names = [#{type => Type, id => Id} || {Type, Item} <- Kinds, Id <- lists:seq(1, erlang:system_info(Item))],
    [Name#{counters => Counters} || {Name, Counters} <- lists:zip(Names, Threads)].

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
