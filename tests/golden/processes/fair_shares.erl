%% Processes that compute for ever end up spread evenly, though no scheduler ever runs out of work.
%% clause-only: OTP chooses how many schedulers to use by their load
-module(fair_shares).
-export([main/1]).

-define(LATECOMERS, 12).

main(_) ->
    Schedulers = erlang:system_info(schedulers),
    Places = atomics:new(Schedulers + ?LATECOMERS, []),
    start(Places, 1, Schedulers),
    await(fun() -> length(loads(Places)) =:= Schedulers end),
    start(Places, Schedulers + 1, Schedulers + ?LATECOMERS),
    await(fun() -> is_even(loads(Places), Schedulers + ?LATECOMERS) end),
    io:format("spread evenly~n").

start(Places, First, Last) ->
    [spawn_link(fun() -> compute(Places, Number) end) || Number <- lists:seq(First, Last)].

compute(Places, Number) ->
    atomics:put(Places, Number, erlang:system_info(scheduler_id)),
    compute(Places, Number).

%% How many processes each scheduler has, leaving out those that have none.
loads(Places) ->
    #{size := Size} = atomics:info(Places),
    Used = [atomics:get(Places, Number) || Number <- lists:seq(1, Size)],
    [length([Place || Place <- Used, Place =:= Scheduler]) || Scheduler <- lists:usort(Used), Scheduler =/= 0].

is_even(Loads, Processes) ->
    lists:sum(Loads) =:= Processes andalso lists:max(Loads) - lists:min(Loads) =< 1.

await(Condition) ->
    Condition() orelse receive after 10 -> await(Condition) end.
