%% A match specification with a guard that is nested a million deep is refused, and the pattern stays as it was.
%% no-gc-stress: the specification has millions of words
-module(overlong_specification).
-export([main/1, traced/1]).

main(_) ->
    io:format("~p~n", [set_pattern(100)]),
    Before = erlang:trace_info({?MODULE, traced, 1}, match_spec),
    io:format("~p~n", [set_pattern(1000000)]),
    io:format("~p~n", [erlang:trace_info({?MODULE, traced, 1}, match_spec) =:= Before]).

set_pattern(Depth) ->
    Guard = lists:foldl(fun(Number, Inner) -> {'or', {'=:=', Number, '$1'}, Inner} end, true, lists:seq(1, Depth)),
    try
        erlang:trace_pattern({?MODULE, traced, 1}, [{['$1'], [Guard], []}], [])
    catch
        error:Reason -> Reason
    end.

traced(Argument) -> Argument.
