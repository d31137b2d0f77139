%% Reading tables slot by slot. Size: objects.
-module(ets_slots).
-export([main/1]).

-define(SIZE, 200000).

main([]) ->
    main([integer_to_list(?SIZE)]);
main([Size]) ->
    Job = prepare(list_to_integer(Size)),
    Start = erlang:monotonic_time(microsecond),
    Checksum = Job(),
    Elapsed = erlang:monotonic_time(microsecond) - Start,
    io:format("checksum ~w~nelapsed_us ~w~n", [Checksum, Elapsed]).

prepare(N) ->
    Tables = [ets:new(slots, [Type]) || Type <- [set, ordered_set]],
    [ets:insert(Table, [{Key} || Key <- lists:seq(1, N)]) || Table <- Tables],
    fun() -> lists:sum([sum_slots(Table, 0, 0) || Table <- Tables]) end.

sum_slots(Table, Slot, Sum) ->
    case ets:slot(Table, Slot) of
        '$end_of_table' -> Sum;
        Objects -> sum_slots(Table, Slot + 1, Sum + lists:sum([Key || {Key} <- Objects]))
    end.
