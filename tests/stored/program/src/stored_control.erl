%% Calls, exceptions and receiving.
-module(stored_control).
-export([cases/0, depth/1, applied/3, failing/2]).

-compile(nowarn_deprecated_catch).

-include("stored.hrl").

cases() ->
    [?CASE(calls, {depth(100), applied(?MODULE, depth, 3)}),
     ?CASE(failures, [?TRY(failing(Kind, 1)) || Kind <- ?ID([match, 'case', 'try', 'if', clause, guard])]),
     ?CASE(catches, [caught(Class) || Class <- ?ID([throw, exit, error])]),
     ?CASE(passed_on, {?TRY(only_throws(exit)), ?TRY(cleaned(error)), erase(cleaned)}),
     ?CASE(raised_again, {?TRY(raised_as(throw)), raised_as(no_class)}),
     ?CASE(location, location()),
     ?CASE(selective, selective()),
     ?CASE(timeouts, {waited(0), waited(1)}),
     ?CASE(marker, asked())].

depth(0) -> 0;
depth(Count) -> 1 + depth(Count - 1).

applied(Module, Name, Argument) -> Module:Name(Module:Name(Argument) + 1).

failing(match, Value) -> {_} = Value;
failing('case', Value) -> case Value of 2 -> two; 3 -> three end;
failing('try', Value) -> try ?ID(Value) of 2 -> two catch _ -> thrown end;
failing('if', Value) -> if Value > 1 -> more; Value < 1 -> less end;
failing(guard, Value) when hd(Value) > 0 -> list;
failing(guard, Value) -> element(Value, Value).

caught(Class) ->
    case catch erlang:Class(reason) of
        {'EXIT', {Reason, [_ | _]}} -> {with_trace, Reason};
        Other -> Other
    end.

only_throws(Class) ->
    try erlang:Class(reason) catch throw:_ -> thrown end.

cleaned(Class) ->
    try erlang:Class(reason) after put(cleaned, yes) end.

raised_as(Class) ->
    try error(?ID(reason)) catch error:Reason:Stacktrace -> erlang:raise(Class, Reason, Stacktrace) end.

location() ->
    try
        elsewhere(?ID(atom))
    catch
        error:function_clause:Stacktrace ->
            [{Module, Name, Arguments, [{file, File}, {line, Line}]} | _] = Stacktrace,
            {Module, Name, Arguments, list_to_atom(File), Line}
    end.

selective() ->
    [self() ! Message || Message <- [first, second, third]],
    [receive Wanted -> Wanted end || Wanted <- [third, first, second]].

waited(Milliseconds) ->
    receive never -> message after Milliseconds -> timeout end.

asked() ->
    Parent = self(),
    Parent ! older,
    Tag = make_ref(),
    spawn(fun() -> Parent ! {Tag, answer} end),
    receive
        {Tag, Answer} -> {Answer, receive Older -> Older after 0 -> lost end}
    end.

-file("elsewhere.erl", 70000).
elsewhere(1) -> one.
