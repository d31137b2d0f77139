%% persistent_term:put/2 keeps the sharing within a term: 2,000 routes that point to one map of options.
-module(persistent_sharing).
-export([main/1]).

main(_) ->
    Options = maps:from_list([{I, integer_to_list(I)} || I <- lists:seq(1, 2000)]),
    Routes = maps:from_list([{I, {handler, Options}} || I <- lists:seq(1, 2000)]),
    persistent_term:put(routes, Routes),
    #{memory := Bytes} = persistent_term:info(),
    io:format("stored in under 10 MB: ~w~n", [Bytes < 10000000]),
    {handler, #{7 := Text}} = map_get(9, persistent_term:get(routes)),
    io:format("~s~n", [Text]).
