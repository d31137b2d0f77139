%% is_integer/3 in hot code, as a guard and as a call, with bounds that are small, big and wrong.
%% otp: 29
-module(integer_ranges).
-export([main/1]).

main(_) ->
    Values = [-1, 0, 5, 9, 10, 5.0, 1 bsl 70, atom],
    [show(Low, High, Values) || {Low, High} <- [{0, 9}, {9, 0}, {0, 1 bsl 80}, {0, 9.0}]].

show(Low, High, Values) ->
    [Row] = lists:usort([[{guard(Value, Low, High), call(Value, Low, High)} || Value <- Values]
                         || _ <- lists:seq(1, 200)]),
    io:format("~w~n", [Row]).

guard(Value, Low, High) when is_integer(Value, Low, High) -> in;
guard(_Value, _Low, _High) -> out.

call(Value, Low, High) ->
    try is_integer(Value, Low, High) catch error:Reason -> Reason end.
