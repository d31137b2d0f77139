%% Steps through an ordered_set agree with a model while the table grows and shrinks around the place last visited.
-module(ordered_steps).
-export([main/1]).

main([]) ->
    rand:seed(exsss, 1),
    [io:format("~w ~w~n", [Range, walk(ets:new(table, [ordered_set]), [], 1, Range, 3000)]) || Range <- [3, 6, 400]],
    ok.

walk(_, Keys, _, _, 0) ->
    length(Keys);
walk(Table, Keys, At, Range, Rounds) ->
    First = rand:uniform(Range),
    Span = lists:seq(First, min(Range, First + rand:uniform(Range div 3) - 1)),
    Changed = case rand:uniform(6) of
                  1 -> ets:insert(Table, [{{key, N}} || N <- Span]), ordsets:union(Keys, Span);
                  2 -> [ets:delete(Table, {key, N}) || N <- Span], ordsets:subtract(Keys, Span);
                  _ -> Keys
              end,
    Next = first_of([N || N <- Changed, N > At]),
    Previous = first_of(lists:reverse([N || N <- Changed, N < At])),
    Changed = ets:select(Table, [{{{key, '$1'}}, [], ['$1']}]),
    Changed = lists:reverse(ets:select_reverse(Table, [{{{key, '$1'}}, [], ['$1']}])),
    Step = case Rounds div 50 rem 2 of
               0 -> Next = ets:next(Table, {key, At});
               1 -> Previous = ets:prev(Table, {key, At})
           end,
    walk(Table, Changed, case Step of {key, Key} -> Key; '$end_of_table' -> First end, Range, Rounds - 1).

first_of([]) -> '$end_of_table';
first_of([N | _]) -> {key, N}.
