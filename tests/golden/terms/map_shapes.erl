%% A map is the same however often its keys have been seen before, in whatever order they come, and in whichever
%% process it is made.
-module(map_shapes).
-export([main/1]).

main(_) ->
    Atoms = [list_to_atom("a_long_field_" ++ integer_to_list(N * 37 rem 101)) || N <- lists:seq(1, 40)],
    Alike = [<<"common prefix ", N>> || N <- [5, 3, 9, 1]] ++ [<<"common">>, <<"common", 0>>, <<"common", 0:1>>, <<>>],
    Numbers = [1 bsl 70, -(1 bsl 70), -(1 bsl 60), (1 bsl 60) - 1, 0, 1.0, 1, -1, -(1 bsl 71), 0.5],
    Others = [{x, 2}, [1], {x, 1}, {y, [0]}, [], {x, 1.0}],
    Cases = [{Name, lists:sublist(Keys, Size)}
             || {Name, Keys} <- [{atoms, Atoms}, {repeated, [b, a, b, c, a] ++ Atoms},
                                 {mixed, [z | Alike ++ Numbers ++ Others ++ Alike] ++ Atoms}],
                Size <- [1, 2, 5, 16, 31, 32, 33, 40]],
    Workers = [spawn_monitor(fun() -> [check(Keys, Round) || {_, Keys} <- Cases, Round <- lists:seq(1, 40)] end)
               || _ <- [1, 2]],
    [receive {'DOWN', Monitor, _, _, Reason} -> io:format("~p~n", [Reason]) end || {_, Monitor} <- Workers],
    [io:format("~w ~w ~w~n", [Name, length(Keys), erlang:phash2(check(Keys, 0))]) || {Name, Keys} <- Cases],
    ok.

check(Keys, Round) ->
    Pairs = lists:zip(Keys, lists:seq(Round, Round + length(Keys) - 1)),
    {Front, Back} = lists:split(length(Pairs) div 2, Pairs),
    Map = maps:from_list(Pairs),
    Map = lists:foldl(fun({Key, Value}, Others) -> Others#{Key => Value} end, #{}, Pairs),
    Map = maps:merge(maps:from_list(Front), maps:from_list(Back)),
    Map = put_in_twos(Back, maps:from_list(Front)),
    Map = maps:merge(maps:from_keys(Keys, old), Map),
    Map = maps:merge(maps:from_keys([hd(Keys)], old), Map),
    Map = binary_to_term(term_to_binary(Map)),
    Latest = fun(Key) -> lists:last([Value || {Other, Value} <- Pairs, Other =:= Key]) end,
    [] = [Key || Key <- Keys, maps:get(Key, Map) =/= Latest(Key)],
    [] = maps:keys(Map) -- Keys,
    Map.

put_in_twos([{Key1, Value1}, {Key2, Value2} | Rest], Map) -> put_in_twos(Rest, Map#{Key1 => Value1, Key2 => Value2});
put_in_twos(Rest, Map) -> maps:merge(Map, maps:from_list(Rest)).
