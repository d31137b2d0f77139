%% stdlib/system/clause_system_flag.erl: erlang:system_flag/2.
-module(clause_system_flag).

-export([set/2]).

-define(MAX_BACKTRACE_DEPTH, 64).
-define(MAX_OUTSTANDING_REQUESTS, 134_217_727).

%% Gives the old value.
-spec set(term(), term()) -> {ok, term()} | error | unknown_flag | notsup.
set(backtrace_depth, Depth) when is_integer(Depth), Depth >= 0 ->
    {ok, clause_system:swap_setting(backtrace_depth, min(Depth, ?MAX_BACKTRACE_DEPTH))};
set(outstanding_system_requests_limit, Limit) when is_integer(Limit), Limit >= 1, Limit =< ?MAX_OUTSTANDING_REQUESTS ->
    {ok, clause_system:swap_setting(outstanding_system_requests_limit, Limit)};
set(scheduler_wall_time, Flag) when is_boolean(Flag) ->
    {ok, kernel_refc:scheduler_wall_time(Flag)};
set(system_logger, Holder) when is_pid(Holder), node(Holder) =:= node(); Holder =:= logger; Holder =:= undefined ->
    Old = erlang:system_info(system_logger),
    _ = clause_system:swap_system_logger(Holder),
    {ok, Old};
set(Flag, Value) when Flag =:= sequential_tracer; Flag =:= reset_seq_trace; Flag =:= trace_control_word ->
    clause_trace:swap_setting(Flag, Value);
set(multi_scheduling, How) when How =:= block; How =:= unblock; How =:= block_normal; How =:= unblock_normal ->
    Blocks = How =:= block orelse How =:= block_normal,
    IsNormal = How =:= block_normal orelse How =:= unblock_normal,
    _ = clause_trace:swap_blocking(Blocks, IsNormal),
    {ok, erlang:system_info(multi_scheduling)};
set(time_offset, finalize) ->
    {ok, clause_system:finalize_offset()};
set(schedulers_online, Count) when is_integer(Count), Count > 0, Count < 1 bsl 16 ->
    set_online(normal, Count);
set(dirty_cpu_schedulers_online, Count) when is_integer(Count), Count > 0, Count < 1 bsl 16 ->
    set_online(dirty_cpu, Count);
set(cpu_topology, Tree) ->
    clause_processors:set_topology(Tree);
set(scheduler_bind_type, Type) ->
    clause_processors:set_bind_type(Type);
set(microstate_accounting, How) when is_boolean(How); How =:= reset ->
    {ok, clause_trace:switch_accounting(How)};
set(Flag, Value) when
    Flag =:= fullsweep_after; Flag =:= max_heap_size; Flag =:= min_bin_vheap_size; Flag =:= min_heap_size
->
    clause_process:set_default(Flag, Value);
set(Flag, _Value) when
    Flag =:= backtrace_depth;
    Flag =:= dirty_cpu_schedulers_online;
    Flag =:= microstate_accounting;
    Flag =:= multi_scheduling;
    Flag =:= outstanding_system_requests_limit;
    Flag =:= scheduler_wall_time;
    Flag =:= schedulers_online;
    Flag =:= system_logger;
    Flag =:= time_offset
->
    error;
set(_Flag, _Value) ->
    unknown_flag.

set_online(Kind, Count) ->
    case clause_system:swap_online(Kind, Count) of
        error -> error;
        Old -> {ok, Old}
    end.
