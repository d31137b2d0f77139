%% The items of system_info and statistics that monitoring libraries read have the shapes that OTP gives them.
-module(system_items).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    Info = fun erlang:system_info/1,
    ?SHOW("ets_limit", Info(ets_count) < Info(ets_limit) andalso is_integer(Info(ets_limit))),
    ?SHOW("heap_sizes", {lists:sublist(Info(heap_sizes), 26), lists:last(Info(heap_sizes))}),
    ?SHOW("rounded to one", lists:member(min_heap_size(5000), Info(heap_sizes))),
    ?SHOW("c_compiler_used", {element(1, Info(c_compiler_used)), tuple_size(element(2, Info(c_compiler_used)))}),
    ?SHOW("emu_args", lists:usort([io_lib:char_list(Word) || Word <- Info(emu_args)])),
    ?SHOW("cpu_quota", Info(cpu_quota) =:= unknown orelse Info(cpu_quota) >= 1),
    ?SHOW("check_io", is_integer(proplists:get_value(max_fds, hd(Info(check_io))))),
    ?SHOW("eager_check_io", Info(eager_check_io)),
    ?SHOW("allocated_areas", element(2, lists:keyfind(loaded_code, 1, Info(allocated_areas))) > 0),
    ?SHOW("allocator", {tuple_size(Info(allocator)), is_list(Info(alloc_util_allocators))}),
    ?SHOW("unknown allocator", Info({allocator, nothing})),
    ?SHOW("embedded_3pps", lists:sort(maps:keys(Info(embedded_3pps)))),
    ?SHOW("requests", Info(outstanding_system_requests_limit) >= 1),
    ?SHOW("node table", Info(delayed_node_table_gc) >= 0),
    ?SHOW("garbage_collection", Info(garbage_collection)),
    ?SHOW("time source", [Key || {Key, _} <- Info(os_monotonic_time_source)]),
    ?SHOW("dist", Info(dist)),
    ?SHOW("info", has(Info(info), "=memory\ntotal: ")),
    ?SHOW("loaded", has(Info(loaded), "\nsystem_items")),
    register(reader, self()),
    ?SHOW("procs", has(Info(procs), ["=proc:", pid_to_list(self()), "\nState: Running\nName: reader\n"])),
    ?SHOW("dirty queues", [
        length(statistics(Item)) - Info(schedulers)
     || Item <- [run_queue_lengths, run_queue_lengths_all, active_tasks, active_tasks_all]
    ]),
    ?SHOW("as they are", {erlang:system_flag(microstate_accounting, false), erlang:system_flag(trace_control_word, 0)}),
    ?SHOW("wall time is counted", [
        {erlang:system_flag(scheduler_wall_time, Flag), is_list(statistics(scheduler_wall_time))}
     || Flag <- [true, true, false, false]
    ]).

min_heap_size(Words) ->
    Pid = spawn_opt(timer, sleep, [infinity], [{min_heap_size, Words}]),
    element(2, process_info(Pid, min_heap_size)).

has(Text, Part) -> binary:match(Text, iolist_to_binary(Part)) =/= nomatch.
