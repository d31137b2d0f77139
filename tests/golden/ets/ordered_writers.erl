%% Writers of an ordered_set with write_concurrency lose nothing, and a reader meets each key that stays, in order.
%% no-gc-stress: many operations
-module(ordered_writers).
-export([main/1]).

-define(WRITERS, 4).
-define(KEYS, 15000).

main(_) ->
    Table = ets:new(shared, [ordered_set, public, {write_concurrency, true}]),
    Fixed = [{{Group, 0}, fixed} || Group <- lists:seq(0, 99)],
    ets:insert(Table, [{count, 0} | Fixed]),
    Reader = spawn_monitor(fun() -> read(Table, Fixed) end),
    Writers = [spawn_monitor(fun() -> [write(Table, N * ?WRITERS + Id) || N <- lists:seq(1, ?KEYS)] end)
               || Id <- lists:seq(1, ?WRITERS)],
    [wait(Writer) || Writer <- Writers],
    element(1, Reader) ! stop,
    wait(Reader),
    All = ets:tab2list(Table),
    All = lists:usort(All),
    All = lists:reverse(ets:select_reverse(Table, [{'_', [], ['$_']}])),
    All = ets:foldr(fun(Object, Later) -> [Object | Later] end, [], Table),
    [[Object] = ets:slot(Table, N) || {N, Object} <- lists:zip(lists:seq(0, length(All) - 1), All), N rem 97 =:= 0],
    [Group = ets:match_object(Table, {{N, '_'}, '_'})
     || N <- [0, 33, 99], Group <- [[Object || {{M, _}, _} = Object <- All, M =:= N]]],
    io:format("~w ~w ~w~n", [ets:info(Table, size), ets:lookup(Table, count), erlang:phash2(All)]),
    io:format("~w~n", [ets:select_delete(Table, [{{{'_', '_'}, '_'}, [], [true]}])]),
    io:format("~w~n", [{ets:first(Table), ets:last(Table), ets:next(Table, count), ets:info(Table, size)}]).

write(Table, N) ->
    Key = {N * 37 rem 100, N},
    true = ets:insert_new(Table, {Key, N}),
    ets:update_counter(Table, count, 1),
    case N rem 5 of
        0 -> [{Key, N}] = ets:take(Table, Key);
        1 -> ets:insert(Table, [{Key, both}, {{N rem 100, -N}, both}]);
        _ -> [{Key, N}] = ets:lookup(Table, Key)
    end.

read(Table, Fixed) ->
    Fixed = ets:match_object(Table, {'_', fixed}),
    [{{50, 0}, fixed}] = ets:select_reverse(Table, [{{{50, '_'}, fixed}, [], ['$_']}]),
    receive stop -> ok after 1 -> read(Table, Fixed) end.

wait({_, Monitor}) -> receive {'DOWN', Monitor, _, _, Reason} -> normal = Reason end.
