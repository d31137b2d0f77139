%% Native code recurses along a list by jumps. The frames must still serve collection, errors, and every way of ending.
-module(linear_recursion).
-export([main/1, finish/1]).

main(_) ->
    Short = lists:seq(1, 20),
    Long = lists:seq(1, 50000),
    [show(Name, Fun, Short, Long) || {Name, Fun} <- [{wrap, fun wrap/1}, {kinds, fun kinds/1},
                                                     {other, fun ends_in_other/1}, {builtin, fun ends_in_builtin/1},
                                                     {fold, fun(List) -> fold(fun pair/2, List) end},
                                                     {caught, fun caught/1}]],
    try wrap(Long ++ improper)
    catch error:Reason:Trace -> io:format("~w ~w~n", [Reason, [Name || {?MODULE, Name, _, _} <- Trace]])
    end.

show(Name, Fun, Short, Long) ->
    [_] = lists:usort([Fun(Short) || _ <- lists:seq(1, 1000)]),
    io:format("~s: ~w~n", [Name, erlang:phash2(Fun(Long))]).

wrap([Head | Tail]) -> [{Head} | wrap(Tail)];
wrap([]) -> [].

kinds([N | Tail]) when N rem 3 =:= 0 -> [fizz | kinds(Tail)];
kinds([N | Tail]) when N rem 5 =:= 0 -> [N, buzz | kinds(Tail)];
kinds([N | Tail]) when N rem 7 =:= 0 -> kinds(Tail);
kinds([N | Tail]) -> [N * 0.5 | kinds(Tail)];
kinds([]) -> [].

ends_in_other([Last]) -> ?MODULE:finish(Last);
ends_in_other([Head | Tail]) -> [Head | ends_in_other(Tail)].

finish(0) -> erlang:garbage_collect(), [];
finish(N) -> finish(N div 100).

ends_in_builtin([Last]) -> integer_to_list(Last);
ends_in_builtin([Head | Tail]) -> [Head | ends_in_builtin(Tail)].

fold(Fun, [Head | Tail]) -> Fun(Head, fold(Fun, Tail));
fold(_Fun, []) -> [].

pair(Head, Tail) -> [{Head, Head} | Tail].

caught([]) -> throw(0);
caught([Head | Tail]) ->
    try caught(Tail) of
        Total when Head rem 4 =:= 1, Head > 1 -> throw(Total);
        Total -> Total + Head
    catch
        throw:Total -> Total - 1
    end.
