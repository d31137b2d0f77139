%% After a call that cannot return, the compiler emits no jump over the handler, so the two paths seem to meet.
-module(calls_that_never_return).
-export([main/1, reason/1, everything/2, old_catch/1]).

main(_) ->
    Results = [{reason(N), everything(N, 0.5), old_catch(N)} || N <- lists:duplicate(500, 7)],
    io:format("~w~n", [lists:usort(Results)]).

reason(N) ->
    try fail(N) catch throw:Thrown -> Thrown end.

everything(N, Float) ->
    Half = Float / 2,
    try fail([N]) catch Class:Reason:Trace -> {Class, Reason, element(2, hd(Trace)), Half} end.

old_catch(N) -> {catch fail({N})}.

fail(Term) -> throw(Term).
