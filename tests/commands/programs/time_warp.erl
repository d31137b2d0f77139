%% Sets the clock of jumping_clock.c ahead, and prints what becomes of system time.
-module(time_warp).
-export([main/1]).

main([Patience]) ->
    Monitor = monitor(time_offset, clock_service),
    Dropped = monitor(time_offset, clock_service),
    Before = erlang:time_offset(),
    ok = file:write_file("ahead", ""),
    State = erlang:system_flag(time_offset, finalize),
    Report = await_change(Monitor, Before, list_to_integer(Patience)),
    demonitor(Dropped, [flush]),
    {messages, []} = process_info(self(), messages),
    io:format("~w ~w ~w ~w", [State, Report, minutes(erlang:time_offset() - Before), erlang:system_info(time_offset)]).

%% It keeps waking, because an idle VM looks at the clock only once a minute.
await_change(_Monitor, _Before, 0) ->
    silent;
await_change(Monitor, Before, Tries) ->
    receive
        {'CHANGE', Monitor, time_offset, clock_service, Offset} -> minutes(Offset - Before)
    after 5 -> await_change(Monitor, Before, Tries - 1)
    end.

minutes(Time) -> round(erlang:convert_time_unit(Time, native, millisecond) / 60000).
