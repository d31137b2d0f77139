%% The slots of a changing ordered_set, changes within a row, and long insertions.
-module(slots_rows_and_crowds).
-export([main/1]).

main(_) ->
    slots(),
    rows(),
    crowds(),
    [long_insertion(Type) || Type <- [set, ordered_set, bag, duplicate_bag]].

slots() ->
    Table = ets:new(t, [ordered_set]),
    Scatter = [Step * 7919 rem 6007 || Step <- lists:seq(1, 6006)],
    Changes = [fun() -> [ets:insert(Table, {Key}) || Key <- Scatter] end,
               fun() -> [ets:insert(Table, {Key}) || Key <- lists:seq(7000, 9000)] end,
               fun() -> [ets:delete(Table, Key) || Key <- Scatter, Key rem 9 =/= 0] end,
               fun() -> [ets:delete(Table, Key) || Key <- lists:seq(500, 8990)] end,
               fun() -> [ets:insert(Table, {-Key}) || Key <- Scatter] end],
    io:format("slots: ~w~n", [[begin Change(), slots_agree(Table) end || Change <- Changes]]).

slots_agree(Table) ->
    [ets:slot(Table, Slot) || Slot <- lists:seq(0, ets:info(Table, size))] =:=
        [[Object] || Object <- ets:tab2list(Table)] ++ ['$end_of_table'].

rows() ->
    Table = ets:new(t, []),
    ets:insert(Table, {key, 1, 1 bsl 70, <<"abc">>, 1.0e300}),
    [begin
         Result = try ets:Function(Table, key, Changes) catch error:Reason -> Reason end,
         io:format("~w ~w~n", [Result, ets:lookup(Table, key)])
     end || {Function, Changes} <- [{update_counter, [{2, 1}, {3, 1}, {3, 0}, {3, 1}]},
                                    {update_counter, [{2, 1}, {3, 1}, {3, 1}, {4, 1}]},
                                    {update_element, [{4, <<"xyzw">>}, {5, -1.0e301}, {2, two}]},
                                    {update_element, [{4, <<1:3>>}, {2, [list]}, {5, 2.0e300}, {9, beyond}]},
                                    {update_element, [{3, 3.0e300}, {2, [list]}, {3, -1 bsl 80}]},
                                    {update_counter, [{3, 1}, {3, 1 bsl 80}]}]].

crowds() ->
    Table = ets:new(t, [bag]),
    ets:insert(Table, [{a, 30}, {a, 2.0}, {b, 1}]),
    ets:insert(Table, [{Key, Value rem 40} || Value <- lists:seq(1, 100), Key <- [a, b]] ++ [{c, 1}, {c, 1}]),
    [io:format("~w: ~w~n", [Key, lists:sort(ets:lookup_element(Table, Key, 2)) == lists:sort(Expected)])
     || {Key, Expected} <- [{a, [2.0 | lists:seq(0, 39)]}, {b, lists:seq(0, 39)}, {c, [1]}]],
    io:format("~w~n", [ets:lookup_element(Table, b, 2)]),
    io:format("~w~n", [ets:insert_new(Table, [{a, Value} || Value <- lists:seq(100, 200)])]).

%% Of objects with one key, the last wins.
long_insertion(Type) ->
    Table = ets:new(t, [Type, public]),
    ets:insert(Table, [{Step rem 10000, Step div 15000} || Step <- lists:seq(0, 29999)]),
    io:format("~w: ~w ~w~n", [Type, ets:info(Table, size), lists:sort(ets:lookup(Table, 7))]).
