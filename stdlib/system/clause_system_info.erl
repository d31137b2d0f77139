%% stdlib/system/clause_system_info.erl: erlang:system_info/1. Each value is true of Clause; an item that has no such
%% value is refused, as OTP refuses an item that it does not know.
-module(clause_system_info).

-export([item/1]).

-spec item(term()) -> {ok, term()} | error.
item(Item) ->
    case info(Item) of
        unknown_item -> error;
        Value -> {ok, Value}
    end.

%% The release is that of the packed libraries.
info(otp_release) -> clause_system:property(otp_release);
info(version) -> clause_system:property(erts_version);
info(compat_rel) -> list_to_integer(info(otp_release));
info(machine) -> "BEAM";
info(nif_version) -> "2.18";
info(taints) -> clause_system:taints();
info(system_architecture) -> figure(machine) ++ "-" ++ figure(platform);
info(system_version) -> system_version();
info(emu_args) -> clause_flags:words();
info(emu_flavor) -> figure(flavor);
info(Item) when Item =:= emu_type; Item =:= build_type -> opt;
info(c_compiler_used) -> {gnuc, figure(compiler_version)};
info(embedded_3pps) -> #{included => [asmjit, pcre2, zlib, zstd], excluded => []};
info(Item) when Item =:= debug_compiled; Item =:= lock_checking; Item =:= lock_counting -> false;
info(dynamic_trace) -> none;
info(dynamic_trace_probes) -> false;
%% The interpreter goes from one step to the next through a table of addresses.
info(beam_jump_table) -> true;
info(ethread_info) ->
    Words = [{Width ++ "-bit native atomics", "std::atomic", []} || Width <- ["32", "64"]],
    Words ++ [{"Double word native atomics", "no", []}];
info(endian) -> endian(<<1:16/native>>);
info(os_type) -> os:type();
info(os_version) -> os:version();
info({wordsize, Kind}) when Kind =:= internal; Kind =:= external -> figure(wordsize);
info(Item) when Item =:= smp_support; Item =:= threads; Item =:= kernel_poll -> true;
info(Item) when Item =:= schedulers; Item =:= run_queues -> figure(schedulers);
info(schedulers_online) -> clause_system:online(normal);
info(schedulers_state) -> {info(schedulers), info(schedulers_online), active_schedulers(info(multi_scheduling))};
info(all_schedulers_state) ->
    [
        erlang:insert_element(1, info(schedulers_state), normal),
        dirty_state(dirty_cpu, info(dirty_cpu_schedulers), info(dirty_cpu_schedulers_online)),
        dirty_state(dirty_io, info(dirty_io_schedulers), info(dirty_io_schedulers))
    ];
info(dirty_cpu_schedulers) -> length(element(2, clause_system:dirty_figures(cpu)));
info(dirty_cpu_schedulers_online) -> clause_system:online(dirty_cpu);
info(dirty_io_schedulers) -> length(element(2, clause_system:dirty_figures(io)));
%% As on OTP, no work depends on this.
info(thread_pool_size) -> flag('A', 1);
info(multi_scheduling) -> multi_scheduling(figure(schedulers));
info(multi_scheduling_blockers) -> lists:usort(clause_trace:blockers(false));
info(normal_multi_scheduling_blockers) -> lists:usort(clause_trace:blockers(true));
info(scheduler_bind_type) -> clause_processors:bind_type();
info(scheduler_bindings) -> clause_processors:bindings();
info(update_cpu_info) -> clause_processors:recount();
info(cpu_topology) -> clause_processors:topology(used);
info({cpu_topology, Kind}) when Kind =:= defined; Kind =:= detected; Kind =:= used -> clause_processors:topology(Kind);
info(port_count) -> length(erlang:ports());
info(port_limit) -> case flag('Q', legacy) of legacy -> figure(port_limit); Limit -> Limit end;
info(break_ignored) -> flag('B', d) =:= i;
info(port_parallelism) -> false;
info(check_io) -> [[{primary, epoll}, {kernel_poll, epoll}, {max_fds, figure(port_limit)}]];
info(eager_check_io) -> true;
info(outstanding_system_requests_limit) -> clause_system:setting(outstanding_system_requests_limit);
info(ets_count) -> clause_system:table_count();
%% Only memory limits the number of tables.
info(ets_limit) -> flag(e, variable("ERL_MAX_ETS_TABLES", figure(largest_small)));
info(allocated_areas) -> [{atom_space, figure(atom_bytes)}, {loaded_code, clause_code:loaded_bytes()}];
%% OTP's builtins that look like NIFs to tracing.
info(snifs) -> clause_system:builtins();
%% None of OTP's allocators is there.
info(allocator) -> {undefined, [], [], []};
info(alloc_util_allocators) -> [];
info({Item, Name}) when Item =:= allocator; Item =:= allocator_sizes -> allocator(Name);
info(max_integer) -> binary:decode_unsigned(binary:copy(<<255>>, figure(largest_integer_bytes)));
info(heap_type) -> private;
info(backtrace_depth) -> clause_system:setting(backtrace_depth);
info(message_queue_data) -> element(2, default_of(message_queue_data));
info(Item) when Item =:= min_heap_size; Item =:= min_bin_vheap_size -> default_of(Item);
info(fullsweep_after) -> default_of(fullsweep_after);
info(max_heap_size) -> element(2, default_of(max_heap_size));
info(garbage_collection) ->
    #{size := Limit} = info(max_heap_size),
    [{max_heap_size, Limit} | lists:map(fun default_of/1, [min_bin_vheap_size, min_heap_size, fullsweep_after])];
info(Item) when Item =:= dist; Item =:= info; Item =:= loaded; Item =:= procs -> clause_system_report:text(Item);
info(delayed_node_table_gc) -> infinity;
info(async_dist) -> flag(pad, false);
info(creation) -> clause_node:creation();
info(dist_ctrl) -> clause_node:controllers();
info(dist_buf_busy_limit) -> clause_node:busy_limit();
info(modified_timing_level) -> undefined;
info(sequential_tracer) -> {sequential_tracer, clause_trace:setting(sequential_tracer)};
info(system_logger) -> system_logger();
info(trace_control_word) -> clause_trace:setting(trace_control_word);
info(halt_flush_timeout) -> flag(zhft, infinity);
info(start_time) -> 0;
info(end_time) -> (1 bsl 63) - 1;
info(time_offset) -> clause_system:offset_state();
info(time_warp_mode) -> flag('C', multi_time_warp);
info(time_correction) -> flag(c, true) =:= true;
info(tolerant_timeofday) -> enabled;
info(os_system_time_source) -> time_source('CLOCK_REALTIME', [], os:system_time());
info(os_monotonic_time_source) -> time_source('CLOCK_MONOTONIC', [{extended, no}], os:perf_counter());
info(Item) when
    Item =:= wordsize;
    Item =:= atom_count;
    Item =:= atom_limit;
    Item =:= process_count;
    Item =:= process_limit;
    Item =:= context_reductions;
    Item =:= cpu_quota;
    Item =:= heap_sizes;
    Item =:= logical_processors;
    Item =:= logical_processors_online;
    Item =:= logical_processors_available
->
    figure(Item);
info(_) -> unknown_item.

figure(Name) -> clause_system:figure(Name).

flag(Name, Default) ->
    case clause_flags:emulator(Name) of
        undefined -> Default;
        Value -> Value
    end.

variable(Name, Default) ->
    case string:list_to_integer(os:getenv(Name, "")) of
        {Number, ""} -> Number;
        _ -> Default
    end.

%% Starting logger changes the system logger, so that must not come later.
system_logger() ->
    _ = clause_services:ensure(kernel),
    Holder = clause_system:system_logger(),
    case is_pid(Holder) andalso not is_process_alive(Holder) of
        true -> logger;
        false -> Holder
    end.

%% For one of OTP's allocators, `false` says that it is not in use.
allocator([]) ->
    [];  % for the list of all allocators
allocator(Name) ->
    case is_atom(Name) andalso lists:suffix("_alloc", atom_to_list(Name)) of
        true -> false;
        false -> unknown_item
    end.

system_version() ->
    Counts = [info(schedulers), info(schedulers_online)],
    Format = "Erlang/OTP ~s [erts-~s] [clause-~s] [64-bit] [smp:~w:~w]~n",
    lists:flatten(io_lib:format(Format, [info(otp_release), info(version), figure(version) | Counts])).

endian(<<1, 0>>) -> little;
endian(<<0, 1>>) -> big.

multi_scheduling(1) -> disabled;
multi_scheduling(_) -> clause_trace:blocking_state().

active_schedulers(enabled) -> info(schedulers_online);
active_schedulers(_) -> 1.

dirty_state(Kind, Count, Online) ->
    case clause_trace:blocking_state() of
        blocked -> {Kind, Count, Online, 0};
        _ -> {Kind, Count, Online, Online}
    end.

default_of(Item) -> {Item, clause_process:get_default(Item)}.

time_source(Clock, Extra, Time) ->
    Resolution = 1_000_000_000,
    [{function, clock_gettime}, {clock_id, Clock}, {resolution, Resolution}, {used_resolution, Resolution}] ++
        Extra ++ [{parallel, yes}, {time, Time}].
