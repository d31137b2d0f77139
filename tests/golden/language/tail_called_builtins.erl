%% A function that ends by calling a builtin is in the trace of that builtin's error, also if the builtin could yield.
-module(tail_called_builtins).
-export([main/1, last/2]).

main(_) ->
    Names = [member, reverse, keyfind, append, subtract, from_list, from_keys, iolist, iovec, characters, decode],
    %% Often enough for native code to take over.
    [io:format("~w~n", lists:usort([top(Name) || _ <- lists:seq(1, 500)])) || Name <- Names].

top(Name) ->
    try
        ?MODULE:last(Name, [1 | bad])
    catch
        error:badarg:Trace ->
            [{Module, Function, Arguments} || {Module, Function, Arguments, _} <- lists:sublist(Trace, 3)]
    end.

last(member, Bad) -> lists:member(a, Bad);
last(reverse, Bad) -> lists:reverse(Bad, []);
last(keyfind, Bad) -> lists:keyfind(a, 1, Bad);
last(append, Bad) -> Bad ++ [a];
last(subtract, Bad) -> Bad -- [a];
last(from_list, Bad) -> maps:from_list(Bad);
last(from_keys, Bad) -> maps:from_keys(Bad, a);
last(iolist, Bad) -> iolist_to_binary(Bad);
last(iovec, Bad) -> erlang:iolist_to_iovec(Bad);
last(characters, Bad) -> unicode:characters_to_list(Bad, unicode);
last(decode, Bad) -> binary_to_term(<<131, (hd(Bad))>>).
