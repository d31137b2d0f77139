%% Figures about the system and a process agree with each other.
-module(figures_agree).
-export([main/1]).

main(_) ->
    traffic(),
    erlang:system_flag(scheduler_wall_time, true),
    [Normal, Cpu, Io] = [erlang:system_info(Item) || Item <- [schedulers, dirty_cpu_schedulers, dirty_io_schedulers]],
    show(wall_times, [length(statistics(Item)) - Normal - Cpu || Item <- [scheduler_wall_time, scheduler_wall_time_all]]
                     =:= [0, Io]),
    Before = erlang:system_info(ets_count),
    ets:new(one_more, []),
    show(tables, erlang:system_info(ets_count) - Before),
    heap(spawn_opt(timer, sleep, [infinity], [{min_heap_size, 5000}, {scheduler, 1}])).

%% What a port has moved still counts once it is closed.
traffic() ->
    {{input, Read}, {output, Written}} = statistics(io),
    Port = open_port({spawn, "cat"}, [binary, {packet, 2}]),
    port_command(Port, <<0:80000>>),
    receive {Port, {data, _}} -> port_close(Port) end,
    {{input, LaterRead}, {output, LaterWritten}} = statistics(io),
    show(traffic, {LaterRead - Read >= 10000, LaterWritten - Written >= 10000}).

heap(Pid) ->
    [{_, Total}, {_, Figures}] = process_info(Pid, [total_heap_size, garbage_collection_info]),
    show(figures, lists:sort(proplists:get_keys(Figures))),
    Blocks = [proplists:get_value(Key, Figures) || Key <- [heap_block_size, old_heap_block_size, mbuf_size]],
    show(total, {Total >= 5000, Total =:= lists:sum(Blocks)}).

show(Label, Value) -> io:format("~w: ~w~n", [Label, Value]).
