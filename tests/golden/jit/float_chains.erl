%% Native code tests only the end of a chain of float operations. An overflow anywhere in one still raises, from its own
%% line, and before any later effect.
-module(float_chains).
-export([main/1]).

-define(ROUNDS, 12000).

main(_) ->
    Others = [{1.0e200, 1.0}, {1.0e200, 0.0}, {1.0, 1.0e200}, {1.0e200, 1.0e200}, {1.0e200, atom}, {2, 3}, {1.0, 1 bsl 70}],
    Chains = [fun sum/2, fun cancelled/2, fun divisor/2, fun dividend/2, fun rooted/2, fun with_effect/2, fun both/2],
    [show(Chain, Others) || Chain <- Chains].

show(Chain, Others) ->
    [Usual] = lists:usort([attempt(Chain, {1.5, 2.5}) || _ <- lists:seq(1, ?ROUNDS)]),
    [Later] = lists:usort([[attempt(Chain, Other) || Other <- Others] || _ <- lists:seq(1, 300)]),
    io:format("~s: ~w~n", [element(2, erlang:fun_info(Chain, name)), [Usual | Later]]).

attempt(Chain, {X, Y}) ->
    try Chain(X, Y) of
        Result -> {Result, erase(seen)}
    catch
        error:Reason:Trace ->
            [Line | _] = [proplists:get_value(line, Place) || {?MODULE, _, _, Place} <- Trace],
            {Reason, Line, erase(seen)}
    end.

sum(X, Y) ->
    First = X * X,
    Second = Y * Y,
    First + Second.

cancelled(X, Y) ->
    Square = X * X,
    Square * Y - Square.

divisor(X, Y) ->
    Square = X * X,
    (Y + 1.0) / Square.

dividend(X, Y) ->
    Square = X * X,
    Square / (Y + 1.0).

rooted(X, Y) ->
    Difference = Y - X * X,
    math:sqrt(abs(Difference)) + 1.0.

with_effect(X, Y) ->
    Square = X * X,
    put(seen, true),
    Square + Y * Y.

both(X, Y) ->
    Square = X * X,
    Other = Y * Y,
    {Square, Other + 1.0, Square * 0.0}.
