%% Left -- Right drops the first of each element, for lists of every length against every other.
%% no-gc-stress: long lists
-module(subtraction).
-export([main/1]).

main(_) ->
    Lengths = [0, 1, 7, 8, 70, 9000, 70000],
    io:format("~w~n", [[{Left, Right} || Left <- Lengths, Right <- Lengths,
                                        not agrees(list(Left, 3), list(Right, 5))]]),
    Long = lists:seq(1, 70000),
    io:format("~w~n", [[try Left -- Right catch error:Reason -> Reason end
                        || {Left, Right} <- [{[], Long ++ tail}, {[1], Long ++ tail}, {Long ++ tail, []},
                                             {Long ++ tail, [1]}, {Long ++ tail, Long}, {[1 | tail], Long},
                                             {[1.0, 1, {1}, 1], Long}]]]).

list(Length, Stride) -> [element(Step rem 3 + 1, {Value, {Value}, float(Value)})
                         || Step <- lists:seq(1, Length), Value <- [Step * Stride rem 20011]].

agrees(Left, Right) ->
    Counts = lists:foldl(fun(Element, Sums) -> Sums#{Element => maps:get(Element, Sums, 0) + 1} end, #{}, Right),
    Left -- Right =:= without(Left, Counts).

without([], _) -> [];
without([Element | Rest], Counts) ->
    case Counts of
        #{Element := Count} when Count > 0 -> without(Rest, Counts#{Element := Count - 1});
        #{} -> [Element | without(Rest, Counts)]
    end.
