%% A library may take the word 0 for "no term": the integer 0 always has one other word.
-module(zero).
-export([main/1, pass/4, pass_later/4]).

main(_) ->
    ok = erlang:load_nif("./library", 0),
    [io:format("~p~n", [?MODULE:Name(0, {timeout, 0}, [0], #{0 => 0})]) || Name <- [pass, pass_later]].

pass(_, _, _, _) -> erlang:nif_error(not_loaded).

pass_later(_, _, _, _) -> erlang:nif_error(not_loaded).
