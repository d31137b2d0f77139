%% A large table stays right while it is filled and emptied from either end, and gives its memory back.
%% no-gc-stress: it builds lists of 60,000 elements, and each collection scans the whole stack
-module(large_tables).
-export([main/1]).

-define(ROWS, 60000).

main(_) ->
    [
        io:format("~w from ~w: ~w~n", [Type, Edge, exercise(ets:new(table, [Type]), Edge)])
     || {Type, Edge} <- [{set, first}, {ordered_set, first}, {ordered_set, last}]
    ].

exercise(Table, Edge) ->
    Keys = [{a_long_prefix, N * 7919 rem ?ROWS} || N <- lists:seq(1, ?ROWS)],
    ets:insert(Table, [{Key} || Key <- Keys]),
    Full = ets:info(Table, memory),
    Odd = [{{{'_', '$1'}}, [], [{'=:=', {'rem', '$1', 2}, 1}]}],
    Deleted = ets:select_delete(Table, Odd),
    Members = length([Key || {_, N} = Key <- Keys, ets:member(Table, Key), N rem 2 =:= 0]),
    Popped = pop(Table, Edge, 0),
    Shrunk = ets:info(Table, memory) * 4 < Full,
    ets:insert(Table, [{Key} || Key <- Keys]),
    {Deleted, Members, Popped, Shrunk, ets:select_delete(Table, [{'_', [], [true]}]), ets:tab2list(Table)}.

%% In steps of a hundred, since OTP looks for a hash table's first key from the start each time.
pop(Table, Edge, Count) ->
    case next_keys(Table, Edge, ets:Edge(Table), 100) of
        [] -> Count;
        Keys -> pop(Table, Edge, Count + length([[_] = ets:take(Table, Key) || Key <- Keys]))
    end.

next_keys(_, _, Key, Left) when Key =:= '$end_of_table'; Left =:= 0 -> [];
next_keys(Table, first, Key, Left) -> [Key | next_keys(Table, first, ets:next(Table, Key), Left - 1)];
next_keys(Table, last, Key, Left) -> [Key | next_keys(Table, last, ets:prev(Table, Key), Left - 1)].
