%% A dirty NIF that adds two integers, so the time is that of going to another thread and back.
%% Size: calls.
%% library: calls.c -DMODULE=dirty_calls -DFLAGS=ERL_NIF_DIRTY_JOB_CPU_BOUND
%% args: $LIBRARY
-module(dirty_calls).
-export([main/1]).
-nifs([add/2]).

-define(SIZE, 100000).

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
