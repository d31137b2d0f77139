%% stdlib/kernel/clause_info.erl: system_info, system_flag, statistics and memory. An item that means nothing in Clause,
%% such as OTP's allocators, is refused, as OTP refuses an item that it does not know.
-module(clause_info).

-export([system_info/1, system_flag/2, statistics/1, memory/0]).

-define(MAX_BACKTRACE_DEPTH, 64).

%%% system_info

-spec system_info(term()) -> {ok, term()} | error.
system_info(Item) ->
    case info(Item) of
        unknown_item -> error;
        Value -> {ok, Value}
    end.

%% The release is that of the packed libraries.
info(otp_release) -> clause_system:property(otp_release);
info(version) -> clause_system:property(erts_version);
info(compat_rel) -> list_to_integer(info(otp_release));
info(machine) -> "BEAM";
info(system_architecture) -> figure(machine) ++ "-pc-linux-gnu";
info(system_version) -> system_version();
info(emu_flavor) -> figure(flavor);
info(Item) when Item =:= emu_type; Item =:= build_type -> opt;
info(debug_compiled) -> false;
info(dynamic_trace) -> none;
info(dynamic_trace_probes) -> false;
info(endian) -> endian(<<1:16/native>>);
info(os_type) -> os:type();
info(os_version) -> os:version();
info({wordsize, Kind}) when Kind =:= internal; Kind =:= external -> figure(wordsize);
info(Item) when Item =:= smp_support; Item =:= threads; Item =:= kernel_poll -> true;
info(Item) when Item =:= schedulers; Item =:= schedulers_online -> figure(schedulers);
info(schedulers_state) -> {figure(schedulers), figure(schedulers), figure(schedulers)};
info(Item) when Item =:= dirty_cpu_schedulers; Item =:= dirty_cpu_schedulers_online -> 0;
info(Item) when Item =:= dirty_io_schedulers; Item =:= thread_pool_size -> 0;
info(multi_scheduling) -> multi_scheduling(figure(schedulers));
info(Item) when Item =:= multi_scheduling_blockers; Item =:= normal_multi_scheduling_blockers -> [];
info(scheduler_bind_type) -> unbound;
info(scheduler_bindings) -> erlang:make_tuple(figure(schedulers), unbound);
info(update_cpu_info) -> unchanged;
info(cpu_topology) -> undefined;
info({cpu_topology, Kind}) when Kind =:= defined; Kind =:= detected; Kind =:= used -> undefined;
info(port_count) -> length(erlang:ports());
info(port_parallelism) -> false;
info(ets_count) -> length(ets:all());
info(heap_type) -> private;
info(backtrace_depth) -> clause_system:setting(backtrace_depth);
info(message_queue_data) -> element(2, default_of(message_queue_data));
info(Item) when Item =:= min_heap_size; Item =:= min_bin_vheap_size -> default_of(Item);
info(fullsweep_after) -> default_of(fullsweep_after);
info(max_heap_size) -> element(2, default_of(max_heap_size));
info(garbage_collection) ->
    lists:map(fun default_of/1, [max_heap_size, min_bin_vheap_size, min_heap_size, fullsweep_after]);
info(async_dist) -> false;
info(creation) -> 0;
info(dist_ctrl) -> [];
info(modified_timing_level) -> undefined;
info(sequential_tracer) -> {sequential_tracer, false};
info(system_logger) -> once_logger_runs(fun clause_system:system_logger/0);
info(trace_control_word) -> 0;
info(halt_flush_timeout) -> infinity;
info(start_time) -> 0;
info(end_time) -> (1 bsl 63) - 1;
info(time_offset) -> final;
info(time_warp_mode) -> no_time_warp;
info(time_correction) -> true;
info(tolerant_timeofday) -> enabled;
info(os_system_time_source) -> time_source('CLOCK_REALTIME', os:system_time());
info(os_monotonic_time_source) -> [{extended, no} | time_source('CLOCK_MONOTONIC', os:perf_counter())];
info(Item) when
    Item =:= wordsize;
    Item =:= atom_count;
    Item =:= atom_limit;
    Item =:= process_count;
    Item =:= process_limit;
    Item =:= port_limit;
    Item =:= scheduler_id;
    Item =:= context_reductions;
    Item =:= logical_processors;
    Item =:= logical_processors_online;
    Item =:= logical_processors_available
->
    figure(Item);
info(_) -> unknown_item.

figure(Name) -> clause_system:figure(Name).

%% Starting logger changes the system logger, so that must not come later.
once_logger_runs(Action) ->
    _ = clause_services:ensure(kernel),
    Action().

system_version() ->
    Schedulers = figure(schedulers),
    Format = "Erlang/OTP ~s [erts-~s] [clause-~s] [64-bit] [smp:~w:~w]~n",
    lists:flatten(io_lib:format(Format, [info(otp_release), info(version), figure(version), Schedulers, Schedulers])).

endian(<<1, 0>>) -> little;
endian(<<0, 1>>) -> big.

multi_scheduling(1) -> disabled;
multi_scheduling(_) -> enabled.

default_of(Item) -> {Item, clause_process:get_default(Item)}.

time_source(Clock, Time) ->
    [{function, clock_gettime}, {clock_id, Clock}, {resolution, 1_000_000_000}, {parallel, yes}, {time, Time}].

%%% system_flag

-spec system_flag(term(), term()) -> {ok, term()} | error | unknown_flag | notsup.
system_flag(backtrace_depth, Depth) when is_integer(Depth), Depth >= 0 ->
    {ok, clause_system:swap_setting(backtrace_depth, min(Depth, ?MAX_BACKTRACE_DEPTH))};
system_flag(scheduler_wall_time, Flag) when is_boolean(Flag) ->
    {ok, clause_system:swap_setting(scheduler_wall_time, map_get(Flag, #{false => 0, true => 1})) =:= 1};
system_flag(system_logger, Holder) when
    is_pid(Holder), node(Holder) =:= node(); Holder =:= logger; Holder =:= undefined
->
    {ok, once_logger_runs(fun() -> clause_system:swap_system_logger(Holder) end)};
system_flag(time_offset, finalize) ->
    {ok, final};
system_flag(schedulers_online, Count) when is_integer(Count), Count > 0 ->
    case figure(schedulers) of
        Count -> {ok, Count};
        Schedulers when Count < Schedulers -> notsup;
        _ -> error
    end;
system_flag(Flag, Value) when
    Flag =:= fullsweep_after; Flag =:= max_heap_size; Flag =:= min_bin_vheap_size; Flag =:= min_heap_size
->
    clause_process:set_default(Flag, Value);
system_flag(Flag, _Value) when
    Flag =:= backtrace_depth;
    Flag =:= scheduler_wall_time;
    Flag =:= schedulers_online;
    Flag =:= system_logger;
    Flag =:= time_offset
->
    error;
system_flag(Flag, _Value) ->
    Fixed = [
        cpu_topology,
        dirty_cpu_schedulers_online,
        microstate_accounting,
        multi_scheduling,
        scheduler_bind_type,
        trace_control_word
    ],
    case lists:member(Flag, Fixed) of
        true -> notsup;
        false -> unknown_flag
    end.

%%% statistics

-spec statistics(term()) -> {ok, term()} | error.
statistics(Item) ->
    case statistic(Item) of
        unknown_item -> error;
        Value -> {ok, Value}
    end.

statistic(runtime) -> with_increase(runtime, figure(cpu_milliseconds));
statistic(wall_clock) -> with_increase(wall_clock, erlang:monotonic_time(millisecond));
statistic(Item) when Item =:= reductions; Item =:= exact_reductions -> with_increase(Item, lists:sum(column(1)));
statistic(context_switches) -> {lists:sum(column(2)), 0};
statistic(garbage_collection) -> {figure(collections), figure(words_reclaimed), 0};
statistic(io) -> {{input, port_bytes(input)}, {output, port_bytes(output)}};
statistic(Item) when Item =:= run_queue_lengths; Item =:= run_queue_lengths_all -> column(3);
statistic(Item) when Item =:= run_queue; Item =:= total_run_queue_lengths; Item =:= total_run_queue_lengths_all ->
    lists:sum(column(3));
statistic(Item) when Item =:= active_tasks; Item =:= active_tasks_all ->
    [Queued + map_get(Active, #{false => 0, true => 1}) || {_, _, Queued, Active, _} <- clause_system:schedulers()];
statistic(Item) when Item =:= total_active_tasks; Item =:= total_active_tasks_all ->
    lists:sum(statistic(active_tasks));
statistic(Item) when Item =:= scheduler_wall_time; Item =:= scheduler_wall_time_all ->
    wall_times(clause_system:setting(scheduler_wall_time));
statistic(microstate_accounting) -> undefined;
statistic(_) -> unknown_item.

column(Position) -> [element(Position, Figures) || Figures <- clause_system:schedulers()].

with_increase(Name, Total) -> {Total, max(Total - clause_system:swap_setting(Name, Total), 0)}.

port_bytes(Direction) ->
    lists:sum([Bytes || Port <- erlang:ports(), {_, Bytes} <- [erlang:port_info(Port, Direction)]]).

wall_times(0) ->
    undefined;
wall_times(1) ->
    IdleTimes = column(5),
    Now = erlang:monotonic_time(),
    [{Id, max(Now - Idle, 0), Now} || {Id, Idle} <- lists:enumerate(IdleTimes)].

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
