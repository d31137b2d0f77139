%% A block from enif_alloc never starts with a small number. The cache_tab library, which ejabberd uses, relies on that.
%% clause-only: on OTP this holds by chance
-module(fresh_memory).
-export([main/1, forgotten_limit/1]).

main(_) ->
    ok = erlang:load_nif("./library", 0),
    Sizes = [Size || Size <- [4, 24, 100, 5000, 1000000], _ <- lists:seq(1, 3)],
    io:format("small at sizes ~w~n", [[Size || Size <- Sizes, forgotten_limit(Size) < 65536]]).

forgotten_limit(_Size) -> erlang:nif_error(not_loaded).
