%% Random operations give the same answers as a map does, while tables of every type grow and shrink.
-module(against_a_model).
-export([main/1]).

main(_) ->
    rand:seed(exsss, 7),
    [
        io:format("~w ~w: ~w~n", [Options, Shape, check(ets:new(table, Options), Shape)])
     || Options <- [[set], [set, {write_concurrency, true}], [ordered_set], [bag], [duplicate_bag]],
        Shape <- [integers, mixed]
    ].

check(Table, Shape) ->
    Type = ets:info(Table, type),
    Grown = operate(Table, Type, Shape, 6000, #{}),
    agree(Table, Type, Grown),
    %% Deleting in the table's own order empties one part of its index after another.
    {Doomed, Spared} = lists:split(map_size(Grown) * 9 div 10, keys(Table, ets:first(Table), next)),
    [ets:delete(Table, Key) || Key <- Doomed],
    Shrunk = maps:with(Spared, Grown),
    agree(Table, Type, Shrunk),
    Regrown = operate(Table, Type, Shape, 2000, Shrunk),
    agree(Table, Type, Regrown),
    [Objects = ets:take(Table, Key) || {Key, Objects} <- maps:to_list(Regrown)],
    agree(Table, Type, #{}).

operate(_, _, _, 0, Model) ->
    Model;
operate(Table, Type, Shape, Count, Model) ->
    Key = key(Shape, rand:uniform(3000)),
    Object = {Key, rand:uniform(3)},
    Before = maps:get(Key, Model, []),
    After =
        case rand:uniform(10) of
            1 ->
                ets:delete(Table, Key),
                [];
            2 ->
                ets:delete_object(Table, Object),
                [Other || Other <- Before, Other =/= Object];
            3 ->
                Inserted = ets:insert_new(Table, Object),
                Inserted = Before =:= [],
                Before ++ [Object || Inserted];
            _ ->
                ets:insert(Table, Object),
                inserted(Type, Object, Before)
        end,
    After = ets:lookup(Table, Key),
    Changed =
        case After of
            [] -> maps:remove(Key, Model);
            _ -> Model#{Key => After}
        end,
    operate(Table, Type, Shape, Count - 1, Changed).

inserted(duplicate_bag, Object, Before) -> Before ++ [Object];
inserted(bag, Object, Before) -> Before ++ ([Object] -- Before);
inserted(_, Object, _) -> [Object].

key(integers, N) ->
    N * N - 1000000;
key(mixed, N) ->
    Shapes = {
        N + 0.5, N bsl 64, {a_long_prefix, N}, {N rem 7, N}, [N], <<"a long prefix", N:16>>, <<N:13>>, #{key => N}
    },
    element(N rem tuple_size(Shapes) + 1, Shapes).

agree(Table, Type, Model) ->
    Objects = lists:sort(lists:append(maps:values(Model))),
    Keys = lists:sort(maps:keys(Model)),
    Size = length(Objects),
    Size = ets:info(Table, size),
    InOrder =
        case Type of
            ordered_set -> fun(List) -> List end;
            _ -> fun lists:sort/1
        end,
    Objects = InOrder(ets:tab2list(Table)),
    Objects = InOrder(drain(ets:match_object(Table, '_', 7))),
    Objects = InOrder(lists:reverse(drain(ets:select_reverse(Table, [{'_', [], ['$_']}], 500)))),
    Objects = InOrder(slots(Table, 0)),
    Keys = InOrder(keys(Table, ets:first(Table), next)),
    Keys = InOrder(lists:reverse(keys(Table, ets:last(Table), prev))),
    agrees.

keys(_, '$end_of_table', _) -> [];
keys(Table, Key, Step) -> [Key | keys(Table, ets:Step(Table, Key), Step)].

drain('$end_of_table') -> [];
drain({Found, Continuation}) -> Found ++ drain(ets:select(Continuation)).

slots(Table, Number) ->
    case ets:slot(Table, Number) of
        '$end_of_table' -> [];
        Objects -> Objects ++ slots(Table, Number + 1)
    end.
