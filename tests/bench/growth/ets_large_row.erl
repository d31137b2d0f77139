%% Counters and small fields of one large row, changed singly and by lists. Size: the row's fields.
-module(ets_large_row).
-export([main/1]).

-define(SIZE, 100000).

main([]) ->
    main([integer_to_list(?SIZE)]);
main([Size]) ->
    Job = prepare(list_to_integer(Size)),
    Start = erlang:monotonic_time(microsecond),
    Checksum = Job(),
    Elapsed = erlang:monotonic_time(microsecond) - Start,
    io:format("checksum ~w~nelapsed_us ~w~n", [Checksum, Elapsed]).

prepare(N) ->
    Table = ets:new(rows, []),
    ets:insert(Table, erlang:make_tuple(N + 3, 0, [{1, key}, {2, 1 bsl 70}, {3, <<0:64>>}])),
    fun() ->
        lists:foldl(fun(Step, Sum) ->
                            ets:update_counter(Table, key, {2, 1}),
                            ets:update_element(Table, key, [{3, <<Step:64>>}, {Step + 3, Step}]),
                            Sum + lists:sum(ets:update_counter(Table, key, [{4, 1}, {Step + 3, 1}]))
                    end, 0, lists:seq(1, N))
    end.
