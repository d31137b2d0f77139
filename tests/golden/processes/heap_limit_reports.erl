%% A process that outgrows max_heap_size is reported, whether or not it is killed, and also for its binaries.
%% What a limit leaves out comes from the system's default.
%% otp: 27
-module(heap_limit_reports).
-export([main/1, log/2]).

-include("../helpers/results.hrl").

main(_) ->
    ok = logger:remove_handler(default),
    ok = logger:add_handler(reports, ?MODULE, #{config => self()}),
    Growths = [{"terms", fun() -> lists:seq(1, 1000) end}, {"binaries", fun() -> appended(160, <<>>) end}],
    [fact(Label, {Kills, outgrow(Make, Kills)}) || {Label, Make} <- Growths, Kills <- [true, false]],
    erlang:system_flag(max_heap_size, #{size => 0, kill => false, error_logger => false}),
    [fact("with the system's defaults", limit_of(Given)) || Given <- [5000, #{size => 5000, error_logger => true}]].

limit_of(Given) ->
    Pid = spawn_opt(timer, sleep, [infinity], [{max_heap_size, Given}]),
    sorted(element(2, process_info(Pid, max_heap_size))).

outgrow(Make, Kills) ->
    Limit = #{size => 2024, kill => Kills, error_logger => true, include_shared_binaries => true},
    Pid = spawn_opt(fun() -> grow(Make, 10, []) end, [{max_heap_size, Limit}]),
    receive
        {reported, Pid} -> exit(Pid, kill), reported
    after 20000 -> not_reported
    end.

grow(_, 0, Kept) ->
    receive never -> Kept end;
grow(Make, Rounds, Kept) ->
    timer:sleep(1),
    grow(Make, Rounds - 1, [Make() | Kept]).

appended(0, Binary) -> Binary;
appended(Count, Binary) -> appended(Count - 1, <<Binary/binary, 0:8000>>).

log(#{msg := {_, [Pid | _]}}, #{config := Main}) -> Main ! {reported, Pid}.
