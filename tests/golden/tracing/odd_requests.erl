%% The default tracer module answers for itself, a stack trace's depth is a constant, and switching off loads nothing.
%% otp: 27
-module(odd_requests).
-export([main/1]).

-include("../helpers/lines.hrl").

main(_) ->
    {Dead, Monitor} = spawn_monitor(fun() -> ok end),
    receive {'DOWN', Monitor, _, _, _} -> ok end,
    [show(atom_to_list(Tag), [erl_tracer:enabled(Tag, Tracer, Tracee)
                              || Tracer <- [self(), Dead, no_tracer], Tracee <- [self(), Dead]])
     || Tag <- [trace_status, call]],
    show("depths", [with_depth(Depth) || Depth <- [3, deep, -1]]),
    show("switched off", {erlang:trace_pattern({sofs, '_', '_'}, false, [local]), erlang:module_loaded(sofs)}).

with_depth(Depth) ->
    try
        erlang:trace_pattern({?MODULE, main, 1}, [{'_', [], [{message, {current_stacktrace, Depth}}]}], [])
    catch
        error:Reason -> Reason
    end.
