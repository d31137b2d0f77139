%% Chunks of one key's objects start with the newest, and each is in the order of insertion.
-module(ets_bag_chunks).
-export([main/1]).

main(_) ->
    Table = ets:new(values, [duplicate_bag]),
    [ets:insert(Table, {key, N}) || N <- lists:seq(1, 5)],
    [
        io:format("~w by ~w: ~w~n", [Key, Limit, chunks(ets:select(Table, [{{Key, '$1'}, [], ['$1']}], Limit))])
     || Key <- [key, '_'], Limit <- [2, 9]
    ].

chunks('$end_of_table') -> [];
chunks({Chunk, Continuation}) -> [Chunk | chunks(ets:select(Continuation))].
