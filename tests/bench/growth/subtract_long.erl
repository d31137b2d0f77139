%% Short lists less a long one. Size: the long list's elements.
-module(subtract_long).
-export([main/1]).

-define(SIZE, 250000).

main([]) ->
    main([integer_to_list(?SIZE)]);
main([Size]) ->
    Job = prepare(list_to_integer(Size)),
    Start = erlang:monotonic_time(microsecond),
    Checksum = Job(),
    Elapsed = erlang:monotonic_time(microsecond) - Start,
    io:format("checksum ~w~nelapsed_us ~w~n", [Checksum, Elapsed]).

prepare(N) ->
    Long = lists:seq(1, N),
    Shorts = [[Step * Step || Step <- lists:seq(1, Length)] ++ [absent] || Length <- [0, 1, 2, 3, 10, 100, 1000]],
    fun() -> lists:sum([length(Short -- Long) || Short <- Shorts, _ <- [1, 2, 3]]) end.
