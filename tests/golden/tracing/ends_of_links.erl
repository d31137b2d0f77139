%% A link that ends with a normal exit is an event, and an action in an untraced process ends its target's tracing.
-module(ends_of_links).
-export([main/1, act/1]).

-include("../helpers/results.hrl").
-include("../helpers/processes.hrl").

main(_) ->
    Traced = spawn(fun() -> go = next(), spawn_link(fun() -> ok end), idle() end),
    erlang:trace(Traced, true, [procs, send]),
    Traced ! go,
    fact("events", [element(3, next()) || _ <- [1, 2, 3]]),
    erlang:trace_pattern({?MODULE, act, 1}, [{['$1'], [], [{trace, '$1', [send], []}, {message, false}]}], [meta]),
    {_, Actor} = spawn_monitor(?MODULE, act, [Traced]),
    normal = down(Actor),
    fact("flags", erlang:trace_info(Traced, flags)).

act(_Pid) -> ok.
