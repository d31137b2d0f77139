%% What is still on its way to an alias when it is given up never arrives.
-module(unalias_in_flight).
-export([main/1]).

main(_) ->
    [io:format("~w: ~w~n", [Options, send_and_unalias(Options)]) || Options <- [[], [reply]]],
    [io:format("~w: ~w~n", [Mode, monitor_and_unalias(Mode)]) || Mode <- [demonitor, reply_demonitor]].

send_and_unalias(Options) ->
    Alias = fresh_slice(fun() -> alias(Options) end),
    Alias ! late,
    Ended = unalias(Alias),
    self() ! marker,
    receive
        late -> {Ended, late};
        marker -> {Ended, dropped}
    end.

monitor_and_unalias(Mode) ->
    Monitor = fresh_slice(fun() -> monitor(process, nobody, [{alias, Mode}]) end),
    Ended = unalias(Monitor),
    receive
        {'DOWN', Monitor, process, _, Reason} -> {Ended, Reason}
    end.

%% Signals are handled between time slices, so the steps must fit in one.
fresh_slice(Fun) ->
    erlang:yield(),
    Fun().
