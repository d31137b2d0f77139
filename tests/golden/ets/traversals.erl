%% Traversals survive changes to the table, and OTP's library functions work on top of them.
-module(traversals).
-export([main/1]).

-include("../helpers/results.hrl").

main(_) ->
    [traverse(Type) || Type <- [set, ordered_set, bag]],
    Bag = ets:new(table, [bag]),
    ets:insert(Bag, [{k, N} || N <- lists:seq(1, 7)]),
    fact("one key in chunks", lists:sort(drain(ets:match(Bag, {k, '$1'}, 2)))),
    Spec = [{{'_', '$1'}, [], ['$1']}],
    {First, Continuation} = ets:select(Bag, Spec, 3),
    Stored = term_to_binary(Continuation),
    fact("repaired", lists:sort(First ++ drain(ets:select(ets:repair_continuation(binary_to_term(Stored), Spec))))),
    fact("identifier from outside", ets:info(binary_to_term(term_to_binary(Bag)), size)),
    fact("listed", lists:member(Bag, ets:all())),
    Self = self(),
    [ets:safe_fixtable(Bag, Fixed) || Fixed <- [false, true, true, true, false]],
    {_, Monitor} = spawn_monitor(fun() -> ets:safe_fixtable(Bag, true) end),
    receive
        {'DOWN', Monitor, process, _, normal} -> ok
    end,
    {_, [{Self, Count}]} = ets:info(Bag, safe_fixed_monotonic_time),
    fact("fixations", Count),
    ets:delete(Bag),
    fact("after deletion", {lists:member(Bag, ets:all()), ets:info(Bag), element(1, catch ets:select(Continuation))}).

traverse(Type) ->
    Table = ets:new(table, [Type]),
    Keys = lists:seq(1, 3000),
    ets:insert(Table, [{Key} || Key <- Keys]),
    ets:safe_fixtable(Table, true),
    fact("each key once while the table grows", lists:sort(replace_each(Table, ets:first(Table))) =:= Keys),
    ets:safe_fixtable(Table, false),
    fact("fold", ets:foldl(fun({Key}, Sum) -> Key + Sum end, 0, Table)),
    Copy = ets:new(table, [Type]),
    ets:foldl(fun(Object, true) -> ets:insert(Copy, Object) end, true, Table),
    fact("copied", lists:sort(ets:tab2list(Copy)) =:= lists:sort(ets:tab2list(Table))),
    fact("emptied", {ets:select_delete(Copy, [{'_', [], [true]}]), ets:first(Copy)}).

replace_each(_, '$end_of_table') ->
    [];
replace_each(Table, Key) when Key < 0 ->
    replace_each(Table, ets:next(Table, Key));
replace_each(Table, Key) ->
    ets:delete(Table, Key),
    ets:insert(Table, [{-Key * 10 - N} || N <- [1, 2, 3]]),
    [Key | replace_each(Table, ets:next(Table, Key))].

drain('$end_of_table') -> [];
drain({Found, Continuation}) -> Found ++ drain(ets:select(Continuation)).
