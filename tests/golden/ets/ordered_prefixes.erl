%% An ordered_set keeps its order when its keys begin alike, when other keys then arrive among them, and as it shrinks.
%% no-gc-stress: thousands of keys
-module(ordered_prefixes).
-export([main/1]).

main(_) ->
    Long = binary:copy(<<"long prefix ">>, 6),
    Families = [fun(N) -> {a_long_session_tag, N} end,
                fun(N) -> {a_long_session_tag, N + 0.5} end,
                fun(N) -> {a_long_session_tag_too, -N, x} end,
                fun(N) -> <<"customer:", (integer_to_binary(N))/binary>> end,
                fun(N) -> {<<0, N:32>>, N rem 3} end,
                fun(N) -> {<<"bits", (N div 8):(N rem 8 + 9)>>, N rem 2} end,
                fun(N) -> <<Long/binary, N:16>> end,
                fun(N) -> "/usr/share/doc/" ++ integer_to_list(N) end,
                fun(N) -> (1 bsl 64) - 300 + N end,
                fun(N) -> 300 - (1 bsl 64) - N end,
                fun(N) -> {list_to_atom([$a, N rem 3, N div 3]), N rem 2} end],
    Table = ets:new(keys, [ordered_set]),
    All = lists:foldl(fun(Family, Keys) ->
                          New = [Family(N * 257 rem 601) || N <- lists:seq(1, 601)],
                          [ets:insert(Table, {Key}) || Key <- New],
                          check(Table, lists:usort(New ++ Keys))
                      end, [], Families),
    io:format("~w keys~n", [length(All)]),
    io:format("~w~n", [[ets:member(Table, Key) || Key <- [{a_long_session_tag, 7.0}, 18446744073709551616.0,
                                                          -18446744073709551616.0, <<"customer:">>, Long]]]),
    io:format("~w~n", [[ets:select_count(Table, [{{Pattern}, [], [true]}])
                        || Pattern <- [{a_long_session_tag, '_'}, {<<0, 5:32>>, '_'}, "/usr/share/doc/5" ++ '_']]]),
    lists:foldl(fun(Step, Keys) ->
                    {Kept, Gone} = lists:partition(fun(Key) -> erlang:phash2({Step, Key}, 3) =:= 0 end, Keys),
                    [ets:delete(Table, Key) || Key <- Gone],
                    [] = [Key || Key <- Gone, ets:member(Table, Key)],
                    check(Table, Kept)
                end, All, lists:seq(1, 6)),
    [ets:insert(Table, {Key}) || Key <- lists:reverse(All)],
    io:format("~w keys again~n", [length(check(Table, All))]).

check(Table, Keys) ->
    Keys = [Key || {Key} <- ets:tab2list(Table)],
    [] = [Key || Key <- Keys, ets:lookup(Table, Key) =/= [{Key}]],
    [] = [Key || {Key, Next} <- lists:zip(lists:droplast(Keys), tl(Keys)),
                 ets:next(Table, Key) =/= Next orelse ets:prev(Table, Next) =/= Key],
    Keys.
