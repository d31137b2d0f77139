%% What a failed construction says about the segment at fault.
-module(construction_errors).
-export([main/1, id/1]).

id(Term) -> Term.

main(_) ->
    Values = [1, 1.5, a, <<1, 2>>, <<1:1>>],
    Sizes = [2, 16, -1, 1.0, 1 bsl 70, -1 bsl 70],
    [show(fun() -> <<0, Value:Size>> end) || Value <- Values, Size <- Sizes],
    [show(fun() -> <<0, Value:Size/float>> end) || Value <- Values, Size <- [2, 16, a]],
    [show(fun() -> <<0, Value:Size/binary>> end) || Value <- Values, Size <- [2, 3, a]],
    [show(fun() -> <<Value/binary, 0>> end) || Value <- Values],
    [show(fun() -> <<0, Value/binary-unit:16>> end) || Value <- [<<1>>, <<1, 2>>]],
    Characters = [16#10FFFF, 16#110000, 16#DFFF, -1, a],
    [show(fun() -> <<0, Value/utf8>> end) || Value <- Characters],
    [show(fun() -> <<0, Value/utf16>> end) || Value <- Characters],
    [show(fun() -> <<0, Value/utf32>> end) || Value <- Characters],
    show(fun() -> <<0:(?MODULE:id(1 bsl 58))/unit:255>> end),
    show(fun() -> <<(?MODULE:id(1 bsl 1024))/float>> end),
    show(fun() -> <<(?MODULE:id(1.0e300)):32/float, (?MODULE:id(-65520.0)):16/float>> end).

show(Build) ->
    try Build() of
        Bits -> io:format("~w~n", [Bits])
    catch
        error:Reason:Stack ->
            [{_, _, _, Location} | _] = Stack,
            #{cause := Cause, function := Function} = proplists:get_value(error_info, Location),
            io:format("~w ~w ~w~n", [Reason, Function, Cause])
    end.
