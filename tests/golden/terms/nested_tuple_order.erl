%% Tuples whose first elements are equal tuples are ordered by what follows, at any depth. A comparison that goes
%% element by element checks every pair. The order of an ordered_set and its ranges must agree.
-module(nested_tuple_order).
-export([main/1]).

main(_) ->
    Leaves = [1, 1.0, 2, a, '', abcdefg, abcdefgh, 'a\0', [1]],
    Inner = Leaves ++ [{Leaf} || Leaf <- Leaves] ++ [{{1}, 2}, {{1}, 1}, [{1}], [{1}, 2]],
    Terms = [{A, B} || A <- Inner, B <- Inner],
    Copies = binary_to_term(term_to_binary(Terms)),
    io:format("~p~n", [[{A, B} || A <- Terms, B <- Copies, {A < B, A == B} =/= by_parts(A, B)]]),
    Table = ets:new(keys, [ordered_set]),
    ets:insert(Table, [{Term} || Term <- Terms]),
    Keys = [Key || {Key} <- ets:tab2list(Table)],
    io:format("~p~n", [Keys == lists:usort(Terms)]),
    io:format("~p~n", [[A || A <- Inner, ets:match(Table, {{A, '$1'}}) =/= [[B] || {First, B} <- Keys, First =:= A]]]).

by_parts(A, B) when tuple_size(A) =:= tuple_size(B) -> by_parts(tuple_to_list(A), tuple_to_list(B));
by_parts([A | RestA], [B | RestB]) ->
    case by_parts(A, B) of
        {false, true} -> by_parts(RestA, RestB);
        Order -> Order
    end;
by_parts(A, B) -> {A < B, A == B}.
