%% A seed gives crypto_aes the same sequence on every runtime, across its batches, after a jump and after an export.
-module(repeatable_generators).
-export([main/1]).

main(_) ->
    Start = crypto:rand_seed_alg_s(crypto_aes, "my seed"),
    [io:format("after ~w: ~w, and far on ~w~n", [Count, sample(State), sample(rand:jump(State))])
     || Count <- [0, 1, 57, 65, 300], State <- [skip(Count, Start)]],
    Exported = binary_to_term(term_to_binary(rand:export_seed_s(skip(70, Start)))),
    io:format("exported: ~w~n", [sample(crypto:rand_seed_alg_s(Exported)) =:= sample(skip(70, Start))]),
    crypto:rand_seed_alg(crypto_aes, "my seed"),
    io:format("in the dictionary: ~w~n", [[rand:uniform(42), rand:uniform()]]),
    Fresh = fun(Type) -> sample(crypto:rand_seed_alg_s(Type)) end,
    [io:format("~w differs each time: ~w~n", [Type, Fresh(Type) =/= Fresh(Type)]) || Type <- [crypto, crypto_cache]].

skip(0, State) -> State;
skip(Count, State) -> skip(Count - 1, element(2, rand:uniform_s(State))).

sample(State) -> element(1, lists:mapfoldl(fun rand:uniform_s/2, State, [1000000, 1 bsl 70])).
