%% Short numbers, keys and texts have ways of their own through the runtime. These lie on both sides of each limit.
-module(short_forms).
-export([main/1]).

main([]) ->
    main(["300"]);
main([Count]) ->
    rand:seed(exsss, 1),
    Rounds = lists:seq(1, list_to_integer(Count)),
    Edges = [Sign * ((1 bsl Bits) + Step) || Sign <- [1, -1], Bits <- [0, 32, 60, 63, 64, 127], Step <- [-1, 0, 1]],
    [report(Operator, [try erlang:Operator(A, B) catch error:Reason -> Reason end || A <- Edges, B <- Edges])
     || Operator <- ['+', '*', 'div', 'rem', 'band', 'bor', 'bxor']],
    report(shifts, [{A bsl N, A bsr N} || A <- Edges, N <- [-1, 0, 1, 4, 63, 64, 65]]),
    report(fields, [<<1:Skip, A:Size, A:Size/little>> || A <- Edges, Skip <- [0, 3], Size <- [1, 8, 63, 64, 65]]),
    Integers = [N + Step || Power <- lists:seq(0, 9), N <- [round(math:pow(10, Power))], Step <- [-2, -1, 0]] ++
        [rand:uniform(1 bsl rand:uniform(28)) || _ <- Rounds],
    report(integers, [{integer_to_list(N), integer_to_binary(N)} || N <- Integers]),
    report(floats, [float_to_list(decimal(), [short]) || _ <- Rounds]),
    Pairs = [[{key(), N} || N <- lists:seq(1, rand:uniform(32))] || _ <- Rounds],
    report(maps, [lists:sort(maps:to_list(maps:from_list(List))) || Row <- Pairs, List <- [Row, lists:reverse(lists:sort(Row))]]),
    report(order, [{A < B, A =:= B, A == B} || [{A, _}, {B, _} | _] <- Pairs]),
    report(phash, [apply(erlang, phash, [Term, 1 bsl 32]) || Term <- Edges ++ [key() || _ <- Rounds]]),
    Needles = [<<"a", N>> || N <- lists:seq($a, $z)],
    report(needles, [binary:matches(binary:copy(<<"baaz a">>, Copies), [<<"aaz">> | lists:sublist(Needles, Size)])
                     || Copies <- [2, 200], Size <- [15, 16, 26]]).

report(Name, Results) -> io:format("~w ~w~n", [Name, erlang:phash2(Results)]).

decimal() ->
    Digits = integer_to_list(rand:uniform(round(math:pow(10, rand:uniform(17))))),
    list_to_float(Digits ++ ".0e" ++ integer_to_list(rand:uniform(30) - 27)).

key() ->
    Text = lists:duplicate(rand:uniform(10) - 1, $k),
    case rand:uniform(5) of
        1 -> list_to_atom(Text);
        2 -> list_to_binary(Text);
        3 -> Text;
        4 -> {tag, rand:uniform(5)};
        5 -> {<<1:(rand:uniform(3) * 31)>>, key(), rand:uniform(2)}
    end.
