%% erlang:prepare_loading/2 and finish_loading/1 load a module in two steps.
-module(loading_in_two_steps).
-export([main/1]).

main(_) ->
    {ok, m, Beam} = compile:forms([{attribute, 1, module, m}]),
    io:format("~w~n", [try erlang:finish_loading([erlang:prepare_loading(m, Beam)]) catch error:Why -> Why end]),
    Hooked = [with_on_load(Name) || Name <- [one, two]],
    io:format("~w~n", [try erlang:finish_loading(Hooked) catch error:Refusal -> Refusal end]).

with_on_load(Name) ->
    Hook = {function, 1, hook, 0, [{clause, 1, [], [], [{atom, 1, ok}]}]},
    {ok, Name, Beam} = compile:forms([{attribute, 1, module, Name}, {attribute, 1, on_load, {hook, 0}}, Hook]),
    erlang:prepare_loading(Name, Beam).
