%% Builtins that yield on a long input give the same results, and the same errors, as on a short one.
%% no-gc-stress: each collection would scan stacks as deep as lists of 200,000 elements
-module(long_inputs).
-export([main/1, id/1]).

main(_) ->
    Long = lists:seq(1, 200000),
    Improper = ?MODULE:id(Long) ++ tail,
    Pairs = [{N, -N} || N <- Long],
    Map = maps:from_list(Pairs ++ [{1, last}]),
    Offset = ?MODULE:id(Long),
    Mixed = [Map, [{N, <<N:800>>, "text", N / 3, #{key => [N]}} || N <- lists:seq(1, 9000)], [N rem 256 || N <- Long]],
    Encoded = term_to_binary(Mixed),
    <<_:3, Shifted/binary>> = ?MODULE:id(<<0:3, Encoded/binary>>),
    show(reverse, lists:reverse(Long, [0]) =:= lists:seq(200000, 0, -1)),
    show(append, Long ++ [200001] =:= lists:seq(1, 200001)),
    show(subtract, {(Long ++ [7]) -- lists:seq(3, 199999), length(Long -- [5, 5, x])}),
    show(member, {lists:member(200000, Long), lists:member(0, Long), lists:member(200000, Improper)}),
    show(keys, {lists:keyfind(-200000, 2, Pairs), lists:keymember(0, 1, Pairs), lists:keysearch(199999.0, 1, Pairs)}),
    show(from_list, {map_size(Map), maps:get(1, Map), maps:get(200000, Map)}),
    show(from_keys, maps:from_keys(Long ++ Long, v) =:= maps:map(fun(_, _) -> v end, Map)),
    show(listing, {lists:sort(maps:keys(Map)) =:= Long,
                   lists:zip(maps:keys(Map), maps:values(Map)) =:= maps:to_list(Map)}),
    show(phash2, erlang:phash2(Mixed)),
    Compressed = term_to_binary(Mixed, [{compressed, 1}]),
    show(decode, [binary_to_term(Bytes) =:= Mixed || Bytes <- [Encoded, Shifted, Compressed]]),
    show(used, element(2, binary_to_term(<<Encoded/binary, 0>>, [used])) =:= byte_size(Encoded)),
    show(iovec, iolist_to_binary(term_to_iovec(Mixed)) =:= Encoded),
    show(size, erlang:external_size(Mixed) >= byte_size(Encoded)),
    show(closure, (binary_to_term(term_to_binary(fun() -> length(Offset) end)))()),
    Cut = binary:part(Encoded, 0, byte_size(Encoded) - 1),
    [show(Function, blame(Module, Function, Arguments))
     || {Module, Function, Arguments} <- [{lists, reverse, [Improper, []]},
                                          {erlang, '++', [Improper, [1]]},
                                          {erlang, '--', [Improper, [1]]},
                                          {erlang, '--', [[1], Improper]},
                                          {lists, member, [0, Improper]},
                                          {lists, keyfind, [0, 1, Improper]},
                                          {erlang, binary_to_term, [Cut]},
                                          {erlang, binary_to_term, [Cut, [safe]]}]].

blame(Module, Function, Arguments) ->
    try
        apply(Module, Function, Arguments)
    catch
        error:Reason:Stack -> {Reason, element(2, hd(Stack))}
    end.

show(Label, Value) -> io:format("~w: ~w~n", [Label, Value]).

id(Term) -> Term.
