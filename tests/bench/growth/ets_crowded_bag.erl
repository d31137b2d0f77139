%% One insertion of many objects under one key of a bag, half of them there already. Size: objects.
-module(ets_crowded_bag).
-export([main/1]).

-define(SIZE, 5000).

main([]) ->
    main([integer_to_list(?SIZE)]);
main([Size]) ->
    Job = prepare(list_to_integer(Size)),
    Start = erlang:monotonic_time(microsecond),
    Checksum = Job(),
    Elapsed = erlang:monotonic_time(microsecond) - Start,
    io:format("checksum ~w~nelapsed_us ~w~n", [Checksum, Elapsed]).

prepare(N) ->
    Table = ets:new(crowd, [bag]),
    Objects = [{key, Value} || Value <- lists:seq(1, N)],
    fun() ->
        ets:insert(Table, [Object || {_, Value} = Object <- Objects, Value rem 2 =:= 0]),
        ets:insert(Table, Objects),
        ets:info(Table, size)
    end.
