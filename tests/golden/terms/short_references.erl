%% Zeros at the end of a reference from outside make no difference to it, though it keeps its size.
%% clause-only: OTP hashes the zeros of another node's reference, and so does not find an equal key
-module(short_references).
-export([main/1]).

-include("../helpers/results.hrl").

main(_) ->
    [compare(Node, Creation) || {Node, Creation} <- [{a@b, 7}, {node(), erlang:system_info(creation)}]],
    Own = make_ref(),
    <<131, 90, 3:16, Rest/binary>> = term_to_binary(Own),
    fact("with a fourth word", binary_to_term(<<131, 90, 4:16, Rest/binary, 0:32>>) =:= Own),
    fact("encoded again", term_to_binary(reference(a@b, 7, [5]), [{minor_version, 2}])).

compare(Node, Creation) ->
    [Short, Long, Other] = [reference(Node, Creation, Words) || Words <- [[5], [5, 0, 0], [5, 0, 1]]],
    fact("equal", [Short =:= Long, {Short} =:= {Long}, Short == Long, Short < Long, Short =:= Other, Short < Other]),
    Table = ets:new(table, []),
    ets:insert(Table, {Short}),
    fact("as a key", [ets:member(Table, Long), is_map_key(Long, maps:from_keys([Short | lists:seq(1, 50)], true))]).

reference(Node, Creation, Words) ->
    Name = atom_to_binary(Node),
    Numbers = <<<<Word:32>> || Word <- Words>>,
    binary_to_term(<<131, 90, (length(Words)):16, 119, (byte_size(Name)), Name/binary, Creation:32, Numbers/binary>>).
