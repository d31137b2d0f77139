%% erlang:prepare_loading/2 and finish_loading/1 load a module in two steps.
-module(loading_in_two_steps).
-export([main/1]).

main(_) ->
    {ok, m, Beam} = compile:forms([{attribute, 1, module, m}]),
    io:format("~w~n", [try erlang:finish_loading([erlang:prepare_loading(m, Beam)]) catch error:Why -> Why end]).
