%% A minimum heap size is reported rounded up, and is never below the default.
-module(minimum_heap_sizes).
-export([main/1]).

main(_) ->
    [io:format("~p ~p: ~p~n", [Flag, Words, effective(Flag, Words)])
     || Flag <- [min_heap_size, min_bin_vheap_size], Words <- [1, 233, 234, 1000, 50000, 833027, 1500000]].

effective(Flag, Words) ->
    {Pid, Monitor} = spawn_monitor(fun() ->
        process_flag(Flag, Words),
        exit(process_info(self(), Flag))
    end),
    receive
        {'DOWN', Monitor, process, Pid, {Flag, Effective}} -> Effective
    end.
