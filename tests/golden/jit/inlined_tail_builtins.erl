%% A small function that ends in a call of a builtin is in the builtin's own stack trace, and not in that of a function
%% to which the builtin hands over.
-module(inlined_tail_builtins).
-export([main/1, id/1, inverse/1, caller/2, text_caller/1]).

-include("../helpers/results.hrl").

main(_) ->
    [{?MODULE:caller(inverse, [N]), ?MODULE:text_caller(a)} || N <- lists:seq(1, 1000)],
    show(fun() -> ?MODULE:caller(inverse, [0]) end),
    show(fun() -> ?MODULE:caller(absent, [0]) end),
    show(fun() -> ?MODULE:text_caller(1) end).

caller(Name, Arguments) -> {applied(Name, Arguments)}.
applied(Name, Arguments) -> apply(?MODULE, Name, Arguments).

text_caller(Atom) -> {text(Atom)}.
text(Atom) -> atom_to_list(Atom).

inverse(N) -> 1 div ?MODULE:id(N).

show(Fun) ->
    try
        Fun()
    catch
        error:Reason:Trace ->
            Names = lists:takewhile(fun(Name) -> Name =/= show end, [element(2, Entry) || Entry <- Trace]),
            io:format("~p ~p~n", [Reason, Names])
    end.
