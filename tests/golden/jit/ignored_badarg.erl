%% A hot handler that ignores badarg still gives a stack trace to whatever it passes on or looks at.
-module(ignored_badarg).
-export([main/1, fail/1]).

main(_) ->
    Reasons = [badarg, other, {badarg, 1}],
    [Results] = lists:usort([[outcomes(Reason) || Reason <- Reasons] || _ <- lists:seq(1, 20000)]),
    [io:format("~w~n", [Result]) || Result <- Results].

outcomes(Reason) -> [outcome(Handler, Reason) || Handler <- [fun ignoring/1, fun reading/1, fun raising_again/1]].

outcome(Handler, Reason) ->
    try Handler(Reason) catch error:Passed:Trace -> {Passed, top(Trace)} end.

ignoring(Reason) -> try ?MODULE:fail(Reason) catch error:badarg -> ignored end.

reading(Reason) -> try ?MODULE:fail(Reason) catch error:badarg:Trace -> top(Trace); error:other -> ignored end.

raising_again(Reason) -> try ?MODULE:fail(Reason) catch error:other -> ignored; throw:badarg -> ignored end.

fail(Reason) -> error(Reason).

top([{_, Function, Arity, _} | _]) -> {Function, Arity}.
