%% What OTP 26 to 29 added to ets and persistent_term, and the limits of atomics and counters.
%% otp: 29
-module(recent_additions).
-export([main/1]).

-include("../helpers/results.hrl").

main(_) ->
    Table = ets:new(table, [ordered_set]),
    fact("update_element/4", [ets:update_element(Table, Key, {2, new}, {any, old, rest}) || Key <- [1, 2]]),
    fact("steps", [ets:first_lookup(Table), ets:next_lookup(Table, 1), ets:next_lookup(Table, 2)]),
    fact("steps back", [ets:last_lookup(Table), ets:prev_lookup(Table, 2), ets:prev_lookup(Table, 1)]),
    Self = self(),
    {_, Monitor} = spawn_monitor(fun() -> ets:new(silent, [named_table, {heir, Self}]) end),
    receive
        {'DOWN', Monitor, process, _, normal} -> ok
    end,
    fact("heir without data", {ets:info(silent, owner) =:= Self, process_info(Self, messages)}),
    fact("put_new", [attempt(persistent_term, put_new, [key, Value]) || Value <- [[1], [1], [2]]]),
    fact("sizes", [attempt(atomics, new, [Size, []]) || Size <- [0, -1, 1.0, 1 bsl 62]]),
    fact("options", [attempt(atomics, new, [1, [signed]]), attempt(counters, new, [1, [atomics, atomics]])]),
    Amounts = [1 bsl 63, (1 bsl 64) - 1, 1 bsl 64, -(1 bsl 63), -(1 bsl 63) - 1],
    [
        fact(Function, [attempt(atomics, Function, [atomics:new(1, [{signed, Signed}]), 1, N]) || N <- Amounts])
     || Function <- [add_get, sub_get, exchange], Signed <- [true, false]
    ],
    Counters = counters:new(2, [write_concurrency]),
    counters:add(Counters, 2, 7),
    counters:put(Counters, 2, -3),
    counters:sub(Counters, 2, 1),
    fact("counters", [attempt(counters, get, [Counters, Index]) || Index <- [0, 1, 2, 3]]).

attempt(Module, Function, Arguments) ->
    try
        apply(Module, Function, Arguments)
    catch
        error:Reason -> Reason
    end.
