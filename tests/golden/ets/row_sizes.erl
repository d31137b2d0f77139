%% Rows of every size up to some 300 words come back whole, with and without shared parts, also once the terms that they
%% were made of have been collected.
-module(row_sizes).
-export([main/1]).

main(_) -> [io:format("~p: ~p ~p~n", [Type, wrong_rows(Type), binaries(Type)]) || Type <- [set, ordered_set, bag]].

%% How many shared binaries a table lists when it has no row, and one.
binaries(Type) ->
    Table = ets:new(rows, [Type, {write_concurrency, true}]),
    Before = length(ets:info(Table, binary)),
    ets:insert(Table, row({shared, 0})),
    {Before, length(ets:info(Table, binary))}.

wrong_rows(Type) ->
    Table = ets:new(rows, [Type]),
    Keys = [{Kind, Count} || Kind <- [flat, nested, bytes, shared, last_is_pointer], Count <- lists:seq(0, 70)],
    lists:foreach(fun(Key) -> ets:insert(Table, row(Key)) end, Keys),
    garbage_collect(),
    Found = [{Key, ets:lookup(Table, Key), ets:match_object(Table, row(Key)), ets:take(Table, Key)} || Key <- Keys],
    ets:delete(Table),
    garbage_collect(),
    [Key || {Key, Looked, Matched, Taken} <- Found, lists:usort([Looked, Matched, Taken]) =/= [[row(Key)]]].

row({Kind, Count} = Key) -> list_to_tuple([Key | elements(Kind, lists:seq(1, Count))]).

elements(flat, Numbers) -> Numbers;
elements(nested, Numbers) -> [[{N}] || N <- Numbers];
elements(bytes, Numbers) -> [list_to_binary(Numbers), 1 bsl (8 * length(Numbers))];
elements(shared, Numbers) -> [binary:copy(<<"x">>, 100 + length(Numbers)) | Numbers];
elements(last_is_pointer, Numbers) -> Numbers ++ [{}].
