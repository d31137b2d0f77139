%% Comparing, hashing and encoding give the same results at every depth and width, whatever holds the parts, and
%% wherever two terms first differ.
%% no-gc-stress: large terms
-module(deep_walks).
-export([main/1]).

main(_) ->
    Depths = [0, 1, 23, 24, 25, 47, 48, 49, 63, 64, 65, 66, 129, 300],
    [io:format("~w ~w~n", [Kind, erlang:phash2([check(Kind, Depth) || Depth <- Depths])])
     || Kind <- [first, last, list, tail, value, key, large_map, mixed]],
    io:format("funs ~w~n", [lists:usort([order_and_round_trip(closure, Depth) || Depth <- Depths])]),
    Wide = list_to_tuple([nest(mixed, N rem 70, N) || N <- lists:seq(1, 300)] ++ lists:seq(1, 40000)),
    io:format("wide ~w~n", [summary(Wide)]),
    ok.

check(Kind, Depth) ->
    {order_and_round_trip(Kind, Depth), summary(nest(Kind, Depth, 1))}.

summary(Term) ->
    Bytes = term_to_binary(Term, [deterministic]),
    Term = binary_to_term(Bytes),
    true = erlang:external_size(Term) >= byte_size(Bytes),
    {erlang:phash2(Term), erlang:crc32(Bytes)}.

%% The innermost difference decides, though what follows it differs the other way.
order_and_round_trip(Kind, Depth) ->
    [One, Again, Float, Two] = [nest(Kind, Depth, Core) || Core <- [1, 1, 1.0, 2]],
    One = binary_to_term(term_to_binary(Again)),
    {One =:= Again, One =:= Float, One == Float, One =:= Two, One < Two, Two < One,
     {One, 2} < {Two, 1}, {One, 2} < {Again, 1}, [One | 1] < [Again | 2], erlang:phash2(One) =:= erlang:phash2(Again)}.

nest(_, 0, Core) -> Core;
nest(Kind, Depth, Core) -> wrap(Kind, Depth, nest(Kind, Depth - 1, Core)).

wrap(first, N, Part) -> {Part, integer_to_binary(N), N / 2};
wrap(last, N, Part) -> {integer_to_list(N), Part};
wrap(list, N, Part) -> [$a, Part, 1 bsl (N + 60), $b, $c];
wrap(tail, N, Part) -> [{N} | Part];
wrap(value, N, Part) -> maps:from_list([{1, Part}, {2, [N]}]);
wrap(key, N, Part) -> maps:from_list([{{Part}, N}, {[N], 0}]);
wrap(large_map, N, Part) -> maps:from_list([{0, Part} | [{K, {N}} || K <- lists:seq(1, 33)]]);
wrap(closure, N, Part) -> fun() -> {Part, N} end;
wrap(mixed, N, Part) -> wrap(element(N rem 6 + 1, {first, list, value, last, large_map, tail}), N, Part).
