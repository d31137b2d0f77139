%% Options without effect still have their values checked, and stderr_to_stdout needs the standard streams.
-module(option_values).
-export([main/1]).

main(_) ->
    Cases = [
        [{parallelism, false}], [{parallelism, 1}], [{busy_limits_msgq, disabled}], [{busy_limits_msgq, {0, 0}}],
        [{busy_limits_msgq, 1}], [nouse_stdio, stderr_to_stdout], [stderr_to_stdout, nouse_stdio, use_stdio]
    ],
    [io:format("~w: ~w~n", [Options, open(Options)]) || Options <- Cases].

open(Options) ->
    try
        is_port(open_port({spawn, "true"}, Options))
    catch
        error:Reason -> Reason
    end.
