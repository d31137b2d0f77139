%% What a call by name raises, and which function heads its stack trace, before and after the caller is compiled.
-module(applied_calls).
-export([main/1, id/1]).

main(_) ->
    [Erlang, Apply] = ?MODULE:id([erlang, apply]),
    Nested = [erlang, apply, [erlang, exit, [boom]]],
    show(fun() -> by_list(Erlang, Apply, Nested) end),
    show(fun() -> by_name(Erlang, Apply, erlang, throw, [boom]) end),
    show(fun() -> by_name(Erlang, ?MODULE:id(error), boom, [x], []) end),
    show(fun() -> by_name(Erlang, Apply, lists, reverse, [[1, 2]]) end),
    [show(fun() -> by_list(missing, function, lists:seq(1, Count)) end) || Count <- [300, 1023, 1024]],
    show(fun() -> (?MODULE:id(#{}))#{42.0 := a, 42 := b} end).

by_list(Module, Function, Arguments) -> apply(Module, Function, Arguments).
by_name(Module, Function, First, Second, Third) -> Module:Function(First, Second, Third).
id(Term) -> Term.

show(Fun) -> io:format("~w~n", [lists:usort([outcome(Fun) || _ <- lists:seq(1, 150)])]).

outcome(Fun) ->
    try Fun() catch Class:Reason:Stack -> {Class, Reason, [element(2, hd(Stack)) || Reason =:= boom]} end.
