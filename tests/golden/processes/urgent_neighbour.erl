%% A process is not left waiting behind one of high priority while another scheduler runs processes like itself.
%% clause-only: OTP chooses how many schedulers to use by their load
-module(urgent_neighbour).
-export([main/1]).

main(_) ->
    Others = erlang:system_info(schedulers) - 1,
    Others =:= 0 orelse stand_behind_urgent_process(Others),
    io:format("ran again~n").

stand_behind_urgent_process(Others) ->
    Started = counters:new(1, []),
    [spawn_link(fun() -> counters:add(Started, 1, 1), compute() end) || _ <- lists:seq(1, Others)],
    await_count(Started, Others),
    spawn_opt(fun compute/0, [link, {priority, high}]),
    erlang:yield().

await_count(Counter, Wanted) ->
    counters:get(Counter, 1) =:= Wanted orelse await_count(Counter, Wanted).

compute() -> compute().
