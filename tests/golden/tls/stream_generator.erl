%% crypto_prng1 gives one key stream, however it is divided into numbers and bytes, and jumps only before it has begun.
%% otp: 29
-module(stream_generator).
-export([main/1]).

main(_) ->
    Start = crypto:rand_seed_alg_s(crypto_prng1, "my seed"),
    Draw = fun(number, State) -> rand:uniform_s(1000000, State);
              (Count, State) -> {Bytes, Next} = rand:bytes_s(Count, State), {erlang:crc32(Bytes), Next}
           end,
    {Values, Begun} = lists:mapfoldl(Draw, Start, [number, 7, 0, 1000, number, number, 5000, number, 3]),
    io:format("~w~n", [Values]),
    Far = lists:foldl(fun(_, State) -> rand:jump(State) end, Start, lists:seq(1, 300)),
    io:format("far on: ~w~n", [element(1, rand:bytes_s(7, Far))]),
    io:format("a late jump: ~w~n", [try rand:jump(Begun) catch error:Reason -> Reason end]).
