%% A NIF that adds two integers.
%% Size: calls.
%% library: calls.c -DMODULE=plain_calls -DFLAGS=0
%% args: $LIBRARY
-module(plain_calls).
-export([main/1]).
-nifs([add/2]).

-define(SIZE, 30000000).

main([Library]) ->
    main([Library, integer_to_list(?SIZE)]);
main([Library, Size]) ->
    ok = erlang:load_nif(Library, 0),
    Start = erlang:monotonic_time(microsecond),
    Checksum = sum(list_to_integer(Size), 0),
    Elapsed = erlang:monotonic_time(microsecond) - Start,
    io:format("checksum ~w~nelapsed_us ~w~n", [Checksum, Elapsed]).

sum(0, Total) -> Total;
sum(N, Total) -> sum(N - 1, add(Total, N)).

add(_Left, _Right) -> erlang:nif_error(not_loaded).
