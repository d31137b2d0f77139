%% Per-queue statistics agree with the number of schedulers that system_info/1 reports.
-module(run_queue_count).
-export([main/1]).

main(_) ->
    Dirty = min(1, erlang:system_info(dirty_cpu_schedulers)),
    Normal = erlang:system_info(schedulers),
    [io:format("~w: ~w~n", [Item, length(statistics(Item)) =:= Normal + Extra * Dirty])
     || {Item, Extra} <- [{run_queue_lengths, 1}, {active_tasks, 1},
                          {run_queue_lengths_all, 2}, {active_tasks_all, 2}]].
