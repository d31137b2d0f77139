%% Builtins that treat short and long inputs differently agree at every length around the change.
%% no-gc-stress: long lists
-module(every_length).
-export([main/1]).

main(_) ->
    Bytes = << <<(N * N rem 251)>> || N <- lists:seq(1, 5000) >>,
    Part = fun(Skipped, Bits) -> <<_:Skipped, Result:Bits/bits, _/bits>> = Bytes, Result end,
    show(crc32, [erlang:crc32(7, binary:part(Bytes, 1, Size)) || Size <- lists:seq(0, 600)]),
    show(phash2, [Part(Skipped, Bits) || Skipped <- [0, 3, 8], Bits <- lists:seq(0, 600)]),
    show(joined, [<<(Part(0, Front))/bits, (Part(Skipped, Bits))/bits, 1:1>>
                  || Front <- [0, 1, 8, 63], Skipped <- [0, 5, 16], Bits <- lists:seq(0, 530, 7)]),
    show(order, [{Left < Right, Left =:= Right, lists:member(Left, [0, Right]), is_map_key(Left, #{Right => 0})}
                 || Bits <- lists:seq(0, 530, 3), Left <- [Part(8, Bits)],
                    Right <- [<<(Part(8, Bits))/bits>>, Part(8, Bits + 1), flip_last(Left)]]),
    show(flattened, [{iolist_to_binary(Data), list_to_bitstring([<<1:3>> | Data])}
                     || Count <- [1, 70, 40000, 70000], Long <- [4096, 4097],
                        Data <- [[lists:duplicate(Count, [$a | <<"bcd">>]), binary:part(Bytes, 0, Long), "end"]]]),
    show(refused, [try iolist_to_binary([lists:duplicate(100, $a), Bytes, [$b | 1]]) catch error:Reason -> Reason end]),
    Text = <<"plain text, å€😀 and åäö€€😀😀 more plain text after it"/utf8>>,
    show(utf8, [unicode:characters_to_binary(<<(binary:part(Text, 0, Size))/binary, Extra/binary, Text/binary>>)
                || Size <- lists:seq(0, byte_size(Text)),
                   Extra <- [<<>>, <<16#80>>, <<16#c0, 16#80>>, <<16#e0, 16#9f, 16#80>>, <<16#ed, 16#a0, 16#80>>,
                             <<16#f0, 16#8f, 16#80, 16#80>>, <<16#f4, 16#90, 16#80, 16#80>>, <<16#f8>>]]),
    show(match, [binary:match(<<(binary:copy(<<"a">>, Size))/binary, "xc", 0:Size/unit:8, "abc">>, <<"abc">>)
                 || Size <- lists:seq(250, 260) ++ lists:seq(505, 520)]),
    Integers = [Sign * ((1 bsl Bits) + Offset) || Bits <- [0, 60, 63, 64, 128, 700], Offset <- [-1, 0], Sign <- [1, -1]],
    show(integers, [{A + B, A - B, A * B, A band B, A bor B, A bxor B, A bsl 3, A bsr 3, A bsr 64}
                    || A <- Integers, B <- Integers]),
    show(floats, [float_to_binary(Digits * math:pow(10, Exponent), [short])
                  || Digits <- [0.0, 1.0, -1.25, 1234567.0], Exponent <- [-300, -100, 100 | lists:seq(-22, 22)]]),
    show(lists, [{length(List), lists:member(Size, List), list_to_tuple(List), lists:reverse(List), List ++ [0]}
                 || Size <- lists:seq(0, 70), List <- [lists:seq(1, Size), uneven(Size)]]),
    ok.

flip_last(<<>>) -> <<>>;
flip_last(Bits) -> Size = bit_size(Bits) - 1, <<Front:Size/bits, Last:1>> = Bits, <<Front/bits, (1 - Last):1>>.

%% Its cells lie at varying distances.
uneven(0) -> [];
uneven(N) when N rem 19 =:= 0 -> [{N, N} | uneven(N - 1)];
uneven(N) -> [N | uneven(N - 1)].

show(Name, Results) -> io:format("~w ~w~n", [Name, erlang:phash2(Results)]).
