%% Generated calls of the functions of `lists` that have fast paths, on both sides of each limit and with bad arguments.
%% no-gc-stress: it sorts long lists
-module(list_functions).
-export([main/1]).

main([]) ->
    main(["20"]);
main([Count]) ->
    rand:seed(exsss, 1),
    Kinds = [small, wide, skewed, number, atom, binary, string, tagged, far_apart, any],
    Sizes = [0, 1, 2, 3, 4, 5, 9, 20, 21, 24, 25, 60, 300],
    [report(Kind, [sorts(Kind, Size) || Size <- Sizes, _ <- lists:seq(1, list_to_integer(Count) div 10)]) || Kind <- Kinds],
    report(long, [sorts(Kind, Size) || {Kind, Size} <- [{wide, 32768}, {small, 32769}, {tagged, 5000}, {far_apart, 14000}]]),
    Rounds = lists:seq(1, 20 * list_to_integer(Count)),
    report(keys, [by_key() || _ <- Rounds]),
    report(flatten, [call(flatten, [nested(4)]) || _ <- Rounds]),
    Long = lists:seq(1, 300000),
    report(long_lists, [call(flatten, [Long ++ [[a]]]), call(flatten, [[[a] | Long]]), call(keydelete, [a, 1, Long ++ [{a}]]),
                        call(flatten, [lists:foldl(fun(N, Inner) -> [Inner, N] end, [], lists:seq(1, 1000))])]),
    [io:format("~w~n", [call(Name, Arguments)])
     || {Name, Arguments} <- [{sort, [[2, 1 | x]]}, {usort, [x]}, {keysort, [0, [{1}]]}, {keysort, [2, [{1, 2}, {1}]]},
                              {ukeysort, [1, [{1}, x]]}, {keysort, [1, [x]]}, {flatten, [x]}, {flatten, [[[a | b]]]},
                              {keystore, [a, 1, [], b]}, {keytake, [a, 1, [{b} | c]]}, {keytake, [a, 1, [{a} | c]]}]],
    ok.

report(Name, Results) -> io:format("~w ~w~n", [Name, erlang:phash2(Results)]).

call(Name, Arguments) ->
    try apply(lists, Name, Arguments) catch error:Reason -> {failed, Reason} end.

sorts(Kind, Size) ->
    Keys = [term(Kind) || _ <- lists:seq(1, Size)],
    Rows = lists:zip(lists:seq(1, Size), Keys),
    Sorted = call(sort, [Keys]),
    erlang:phash2([Sorted, call(usort, [Keys]), call(keysort, [2, Rows]), call(ukeysort, [2, Rows]),
                   [call(usort, [List]) || Size < 1000, List <- [Sorted ++ Sorted, lists:reverse(Sorted)]]]).

by_key() ->
    List = [pick([{term(any), term(number)}, {term(number)}, term(any)]) || _ <- lists:seq(2, rand:uniform(12))],
    Arguments = [pick([term(number), term(any)]), rand:uniform(2), List],
    [call(keydelete, Arguments), call(keytake, Arguments), call(keystore, Arguments ++ [{new}]),
     call(keyreplace, Arguments ++ [{new}])].

nested(0) -> term(any);
nested(Depth) -> [nested(rand:uniform(Depth) - 1) || _ <- lists:seq(2, rand:uniform(5))].

term(small) -> rand:uniform(200) - 100;
term(wide) -> rand:uniform(1 bsl 61) - 1 - (1 bsl 60);
term(skewed) -> 1 bsl rand:uniform(58) + rand:uniform(3);
term(number) -> pick([1, 1.0, 2, 2.0, 2.5, -1, -0.5, 1 bsl 64, float(1 bsl 64), -(1 bsl 70), 1.0e30]);
term(atom) -> list_to_atom(term(string));
term(binary) -> <<(list_to_binary(term(string)))/binary, 0:(pick([0, 0, 3, 8]))>>;
term(string) -> pick(["", "a_common_prefix_"]) ++ [pick([0, $a, $b, 255]) || _ <- lists:seq(2, rand:uniform(6))];
term(tagged) -> {pick([var, label]), term(number), term(small)};
term(far_apart) -> {binary:copy(<<"x">>, pick([50, 55, 59, 60, 61, 70])), term(wide)};
term(any) -> pick([[], {}, #{key => term(small)}, [term(number) | x], term(pick([small, number, atom, binary, string, tagged]))]).

pick(Choices) -> lists:nth(rand:uniform(length(Choices)), Choices).
