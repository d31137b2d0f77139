%% A map made at once from a long list. Size: keys.
-module(map_from_long_list).
-export([main/1]).

-define(SIZE, 400000).

main([]) ->
    main([integer_to_list(?SIZE)]);
main([Size]) ->
    Job = prepare(list_to_integer(Size)),
    Start = erlang:monotonic_time(microsecond),
    Checksum = Job(),
    Elapsed = erlang:monotonic_time(microsecond) - Start,
    io:format("checksum ~w~nelapsed_us ~w~n", [Checksum, Elapsed]).

prepare(N) ->
    Pairs = [{Key, Key} || Key <- lists:seq(1, N)],
    fun() -> map_size(maps:from_list(Pairs)) end.
