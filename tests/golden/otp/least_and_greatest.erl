%% A stack trace keeps one entry even at a depth of zero, and system_info/1 tells the largest integer.
%% otp: 27
-module(least_and_greatest).
-export([main/1]).

-include("../helpers/results.hrl").

main(_) ->
    Before = erlang:system_flag(backtrace_depth, 0),
    Traces = [trace(fun() -> error(reason) end),
              trace(fun() -> hd(?MODULE:module_info(module)) end),
              trace(fun() -> erlang:raise(error, reason, [{one, f, 0, []}, {two, f, 0, []}]) end)],
    erlang:system_flag(backtrace_depth, Before),
    fact("at depth zero", Traces),
    Largest = erlang:system_info(max_integer),
    show("the largest integer is usable", fun() -> Largest - 1 < Largest end),
    show("one more", fun() -> (Largest + 1) rem 10 end).

trace(Fun) ->
    try Fun() catch error:_:Trace -> [Module || {Module, _, _, _} <- Trace] end.
