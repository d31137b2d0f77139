%% Random changes keep a map equal to a sorted list, as it grows into a trie and shrinks again. Maps that hold the same
%% keys are the same term however they were made, and order as their sorted keys and values do.
-module(map_model).
-export([main/1]).

main(_) ->
    rand:seed(exsss, 1),
    Kinds = [{integers, fun(N) -> N end},
             {atoms, fun(N) -> list_to_atom(integer_to_list(N)) end},
             {binaries, fun(N) -> binary:copy(<<N:16>>, N rem 40 + 1) end},
             {tuples, fun(N) -> {N rem 7, [N, <<N:13>>], #{N => N bsl 70}} end}],
    [io:format("~w ~w: ~w~n", [Name, Span, run(Key, Span)]) || {Name, Key} <- Kinds, Span <- [8, 60, 600]],
    io:format("integers before floats: ~w~n", [wide([1.0]) > wide([2000])]),
    io:format("values by ==: ~w~n", [{(wide([]))#{1 := 1} == (wide([]))#{1 := 1.0}, wide([1000]) == wide([1000.0])}]),
    Deep = fun(Leaf) -> lists:foldl(fun(_, Inner) -> (wide([]))#{7 := Inner} end, Leaf, lists:seq(1, 20000)) end,
    io:format("deep tries: ~w~n", [{Deep(1) < Deep(2), Deep(1) == Deep(1.0), Deep(1) =:= Deep(1.0)}]).

wide(More) -> maps:from_keys(More ++ lists:seq(1, 40), v).

run(Key, Span) ->
    Step = fun(Round, {Map, Model}) ->
        {NewMap, NewModel} = change(rand:uniform(6), Key, Span, Map, Model),
        true = map_size(NewMap) =:= length(NewModel),
        Round rem 10 =:= 0 andalso check(NewMap, NewModel, Key, Span),
        {NewMap, NewModel}
    end,
    {Final, _} = lists:foldl(Step, {#{}, []}, lists:seq(1, 300)),
    Empty = lists:foldl(fun maps:remove/2, Final, maps:keys(Final)),
    {map_size(Final), erlang:phash2(Final), Empty}.

change(Choice, Key, Span, Map, Model) ->
    K = Key(rand:uniform(Span)),
    V = rand:uniform(3),
    Pairs = [{Key(rand:uniform(Span)), rand:uniform(3)} || _ <- lists:seq(1, rand:uniform(Span div 4))],
    Other = lists:ukeysort(1, lists:reverse(Pairs)),
    case Choice of
        1 -> {Map#{K => V}, orddict:store(K, V, Model)};
        2 -> {maps:remove(K, Map), orddict:erase(K, Model)};
        3 -> {maps:merge(Map, maps:from_list(Pairs)), lists:ukeymerge(1, Other, Model)};
        4 -> {maps:merge(maps:from_list(Pairs), Map), lists:ukeymerge(1, Model, Other)};
        _ -> {maps:without([Gone || {Gone, _} <- Pairs], Map),
              [Pair || {Kept, _} = Pair <- Model, not lists:keymember(Kept, 1, Other)]}
    end.

check(Map, Model, Key, Span) ->
    List = maps:to_list(Map),
    Model = lists:sort(List),
    List = lists:zip(maps:keys(Map), maps:values(Map)),
    Model = lists:sort(maps:fold(fun(K, V, Seen) -> [{K, V} | Seen] end, [], Map)),
    [{ok, V} = maps:find(K, Map) || {K, V} <- Model],
    Rebuilt = lists:foldl(fun({K, V}, Partial) -> Partial#{K => V} end, #{}, Model),
    Map = Rebuilt = maps:from_list(Model),
    Map = binary_to_term(term_to_binary(Map)),
    found = maps:get(Rebuilt, (wide([]))#{Map => found}),
    Change = fun(Choice, {M, L}) -> change(Choice, Key, Span, M, L) end,
    {Near, NearModel} = lists:foldl(Change, {Map, Model}, [1, 2, 1]),
    true = (Map < Near) =:= (in_order(Model) < in_order(NearModel)),
    true = (Map > Near) =:= (in_order(Model) > in_order(NearModel)).

in_order(Model) -> {length(Model), lists:unzip(Model)}.
