%% Held and buffered bytes are written when their time is up or their owner ends, or else the loss is reported.
%% clause-only: OTP drops delayed writes at the end of the program, and does not report lost output
%% no-windows: it needs FIFOs and /dev/full
-module(nothing_is_lost).
-export([main/1]).

-define(LONG_DELAY, {delayed_write, 1000, 600000}).

-include("../helpers/values.hrl").

main(["hold", Name]) ->
    [hold(Name, [append, ?LONG_DELAY | Modes]) || Modes <- [[], [raw]]];
main(["print"]) ->
    io:format("printed~n");
main(["order"]) ->
    io:format("first~n"),
    io:format(standard_error, "second~n", []),
    erlang:display({third, "display"}),
    ok = file:write_file("/dev/stdout", "fourth\n");
main(["busy"]) ->
    io:format("printed while busy~n"),
    spin();
main([]) ->
    hold("timed", [write, raw, {delayed_write, 1000, 5}]),
    show("after the delay", await("timed")),
    spawn(fun() -> hold("orphan", [write, raw, ?LONG_DELAY]) end),
    show("after its owner", await("orphan")).

hold(Name, Modes) ->
    {ok, File} = file:open(Name, Modes),
    ok = file:write(File, "held\n"),
    put(File, open).

await(Name) ->
    case file:read_file(Name) of
        {ok, <<_, _/binary>> = Contents} -> Contents;
        _ -> timer:sleep(5), await(Name)
    end.

spin() ->
    spin().
