%% A table's only row is found by every kind of read, however often another process replaces it meanwhile.
%% no-gc-stress: it needs many rounds to meet the writer
-module(only_row_replaced).
-export([main/1]).

-define(ROUNDS, 100000).

main(_) -> [io:format("~p: ~p~n", [Type, counts_seen(Type)]) || Type <- [set, ordered_set]].

counts_seen(Type) ->
    Table = ets:new(table, [public, Type]),
    ets:insert(Table, {key, 0}),
    Writer = spawn(fun() -> replace(Table) end),
    Add = fun(_, Counts) -> lists:usort(counts(Table) ++ Counts) end,
    Seen = lists:foldl(Add, [], lists:seq(1, ?ROUNDS)),
    exit(Writer, kill),
    Seen.

counts(Table) ->
    [ets:info(Table, size), length(ets:lookup(Table, key)), length(ets:match(Table, {key, '_'})),
     length(ets:match_object(Table, {key, 0}))].

replace(Table) ->
    ets:insert(Table, {key, 0}),
    ets:select_replace(Table, [{{key, '_'}, [], [{{key, 0}}]}]),
    replace(Table).
