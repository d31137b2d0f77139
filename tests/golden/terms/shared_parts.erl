%% erts_debug counts the words of lists and tuples, with their shared parts once or each time.
-module(shared_parts).
-export([main/1]).

main(_) ->
    Leaf = list_to_tuple(lists:seq(1, 3)),
    Doubled = lists:foldl(fun(_, Tree) -> {Tree, Tree} end, Leaf, lists:seq(1, 10)),
    Terms = [{immediate, atom}, {leaf, Leaf}, {list, lists:duplicate(5, Leaf)}, {doubled, Doubled}],
    [io:format("~s: ~b shared, ~b flat~n", [Name, erts_debug:size(Term), erts_debug:flat_size(Term)])
     || {Name, Term} <- Terms],
    Copy = binary_to_term(term_to_binary(Doubled)),
    io:format("a copy shares nothing: ~p~n", [erts_debug:size(Copy) =:= erts_debug:flat_size(Doubled)]),
    io:format("halves are the same word: ~p~n", [[erts_debug:same(Left, Right) || {Left, Right} <- [Doubled, Copy]]]).
