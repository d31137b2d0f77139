%% Hot code that asks for the order of the same two terms several times, on every kind of term.
-module(ordering).
-export([main/1]).

main(_) ->
    Edge = 1 bsl 60,
    Terms = [-Edge - 1, -Edge, -Edge + 1, -2, -1, 0, 1, 1.0, 1.5, 2, Edge - 2, Edge - 1, Edge, a, b, {1}, {1.0}, {2},
             #{}, [], "a", <<>>, <<"a">>],
    [Rows] = lists:usort([[[order(Left, Right) || Right <- Terms] || Left <- Terms] || _ <- lists:seq(1, 40)]),
    [io:format("~s~n", [Row]) || Row <- Rows].

order(Left, Right) when Left < Right -> $<;
order(Left, Right) when Right < Left -> $>;
order(Left, Right) when Left == Right, Left =/= Right -> $~;
order(Left, Right) when Left >= Right -> $=.
