%% Time units round down, clocks agree with each other, and local time follows the zone.
-module(time_and_calendar).
-export([main/1]).

main(_) ->
    Summer = {{2021, 7, 1}, {12, 0, 0}},
    [
        show(Function, Arguments)
     || {Function, Arguments} <- [
            {convert_time_unit, [1999, millisecond, second]},
            {convert_time_unit, [-1, millisecond, second]},
            {convert_time_unit, [-2000, millisecond, second]},
            {convert_time_unit, [1 bsl 70, second, nanosecond]},
            {convert_time_unit, [-7, 3, 1 bsl 64]},
            {convert_time_unit, [1, second, 0]},
            {convert_time_unit, [1.0, second, second]},
            {monotonic_time, [minute]},
            {unique_integer, [[negative]]},
            {posixtime_to_universaltime, [-1]},
            {universaltime_to_posixtime, [{{2400, 2, 29}, {23, 59, 59}}]},
            {universaltime_to_posixtime, [{{2100, 2, 29}, {0, 0, 0}}]},
            {universaltime_to_localtime, [Summer]},
            {universaltime_to_localtime, [{{2020, 12, 31}, {23, 30, 0}}]},
            {localtime_to_universaltime, [Summer]},
            {localtime_to_universaltime, [{{2021, 10, 31}, {2, 30, 0}}, true]},
            {localtime_to_universaltime, [{{2021, 10, 31}, {2, 30, 0}}, false]},
            {localtime_to_universaltime, [{{2021, 1, 1}, {24, 0, 0}}]},
            {localtime_to_universaltime, [Summer, sometimes]}
        ]
    ],
    {Mega, Seconds, _} = erlang:timestamp(),
    Readings = [
        Mega * 1000000 + Seconds,
        erlang:system_time(second),
        os:system_time(1),
        erlang:convert_time_unit(erlang:monotonic_time() + erlang:time_offset(), native, second),
        erlang:universaltime_to_posixtime(erlang:universaltime())
    ],
    io:format("clocks agree: ~p~n", [lists:max(Readings) - lists:min(Readings) < 60]),
    [
        io:format("~s rises: ~p~n", [Function, rises([apply(erlang, Function, Arguments) || _ <- lists:seq(1, 1000)])])
     || {Function, Arguments} <- [{now, []}, {unique_integer, [[monotonic, positive]]}]
    ].

rises(Values) -> lists:usort(Values) =:= Values.

show(Function, Arguments) ->
    Result =
        try
            apply(erlang, Function, Arguments)
        catch
            error:Reason -> {raised, Reason}
        end,
    io:format("~s ~w: ~w~n", [Function, Arguments, Result]).
