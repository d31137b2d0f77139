%% system_info, statistics and memory follow what the program does, and refuse what they do not know.
-module(system_figures).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    ?SHOW("fixed", [erlang:system_info(Item) || Item <- [machine, wordsize, endian, smp_support, heap_type]]),
    ?SHOW("release", list_to_integer(erlang:system_info(otp_release)) >= 25),
    ?SHOW("scheduler", erlang:system_info(scheduler_id) =< erlang:system_info(schedulers_online)),
    ?SHOW("limits", [
        erlang:system_info(Count) < erlang:system_info(Limit) andalso is_integer(erlang:system_info(Limit))
     || {Count, Limit} <- [{atom_count, atom_limit}, {process_count, process_limit}, {port_count, port_limit}]
    ]),
    ?SHOW("defaults", [erlang:system_info(Item) || Item <- [min_heap_size, fullsweep_after, message_queue_data]]),
    grows("atoms", fun() -> erlang:system_info(atom_count) end, 100, fun() ->
        [list_to_atom("fresh" ++ integer_to_list(N)) || N <- lists:seq(1, 100)]
    end),
    grows("reductions", fun() -> element(1, statistics(exact_reductions)) end, 10000, fun() -> count(20000) end),
    grows("collections", fun() -> element(1, statistics(garbage_collection)) end, 1, fun erlang:garbage_collect/0),
    grows("wall clock", fun() -> element(1, statistics(wall_clock)) end, 20, fun() -> timer:sleep(21) end),
    Large = 10_000_000,
    grows("binaries", fun() -> erlang:memory(binary) end, Large, fun() -> put(binary, <<0:(16 * Large)>>) end),
    grows("heaps", fun() -> erlang:memory(processes) end, Large, fun() -> put(list, lists:seq(1, Large div 8)) end),
    grows("tables", fun() -> erlang:memory(ets) end, Large, fun() -> ets:insert(ets:new(t, []), {get(list)}) end),
    ?SHOW("kinds", [Kind || {Kind, _} <- erlang:memory()]),
    ?SHOW("sum", begin
        [{total, Total}, {processes, Processes}, {system, System}] = erlang:memory([total, processes, system]),
        Total =:= Processes + System
    end),
    ?SHOW("backtrace_depth", {
        erlang:system_flag(backtrace_depth, 1), length(stack()), erlang:system_flag(backtrace_depth, 8)
    }),
    ?SHOW("wall time off", statistics(scheduler_wall_time)),
    erlang:system_flag(scheduler_wall_time, true),
    ?SHOW("wall time on", lists:usort([Busy =< All || {_, Busy, All} <- statistics(scheduler_wall_time)])),
    ?SHOW("unknown item", erlang:system_info(get(nothing))),
    ?SHOW("unknown statistic", statistics(get(nothing))),
    ?SHOW("unknown kind", erlang:memory([total, get(nothing)])),
    ?SHOW("unknown flag", erlang:system_flag(get(nothing), 1)),
    ?SHOW("bad halt", erlang:halt(0, [get(nothing)])).

grows(Label, Measure, Least, Action) ->
    Before = Measure(),
    Action(),
    ?SHOW(Label, Measure() - Before >= Least).

count(0) -> ok;
count(N) -> count(N - 1).

stack() ->
    try
        lists:map(fun erlang:error/1, [deep])
    catch
        error:deep:Stack -> Stack
    end.
