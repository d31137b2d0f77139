%% A value that is stored into a copied tuple must be made before the copy, which a collection can make old.
-module(stores_after_collection).
-export([main/1, store/3]).

main(_) ->
    Tuples = gather(30000, []),
    io:format("~w~n", [lists:sum([binary:decode_unsigned(element(2, Tuple)) || Tuple <- Tuples])]).

gather(0, Tuples) -> Tuples;
gather(N, Tuples) -> gather(N - 1, [?MODULE:store(<<N:32, 0>>, 1, {a, b, c, d, e, f, g, N}) | Tuples]).

%% Nothing can fail after the match, so nothing else needs the part earlier.
store(Binary, Index, {_, _, _, _, _, _, _, _} = Tuple) when is_integer(Index) ->
    Position = (Index band 1) + 1,
    <<Part:4/binary, _/binary>> = Binary,
    setelement(Position, Tuple, Part).
