%% A builtin charges for a long input, and an error found late in one blames the original call.
%% clause-only: OTP promises no particular charges.
%% no-gc-stress: each collection would scan stacks as deep as lists of 500,000 elements
-module(yielding_builtins).
-export([main/1]).

main(_) ->
    Long = lists:seq(1, 500000),
    Pairs = [{N, N} || N <- Long],
    Map = maps:from_list(Pairs),
    Calls = [{lists, reverse, [Long, []]}, {lists, member, [0, Long]}, {lists, keyfind, [0, 1, Pairs]},
             {erlang, '++', [Long, [a]]}, {erlang, '--', [Long, [a]]}, {maps, from_list, [Pairs]}, {maps, keys, [Map]},
             {maps, to_list, [Map]}, {erlang, phash2, [Pairs]}, {erlang, term_to_binary, [Pairs]},
             {erlang, binary_to_term, [term_to_binary(Pairs)]}],
    [io:format("~w: ~w~n", [Function, spans_slices(Module, Function, Arguments)])
     || {Module, Function, Arguments} <- Calls],
    [io:format("~w~n", [blame(Function, Arguments)])
     || {Function, Arguments} <- [{from_list, [Pairs ++ [x]]}, {from_keys, [Long ++ x, v]}]].

spans_slices(Module, Function, Arguments) ->
    {reductions, Before} = process_info(self(), reductions),
    _ = apply(Module, Function, Arguments),
    {reductions, After} = process_info(self(), reductions),
    After - Before > 4 * 4000.

blame(Function, Arguments) ->
    try
        apply(maps, Function, Arguments)
    catch
        error:Reason:Stack ->
            [{Module, Blamed, Shown, _} | _] = Stack,
            {Reason, Module, Blamed, Shown =:= Arguments}
    end.
