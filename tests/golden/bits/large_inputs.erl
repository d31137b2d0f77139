%% Inputs that take several time slices: the builtins must carry their state across yields and collections, and blame
%% the right call for an error that they find late.
%% no-gc-stress: each collection would scan a stack as deep as inputs of 100,000 elements
-module(large_inputs).
-export([main/1]).

main(_) ->
    Text = binary:copy(<<"abc, ", 16#E9/utf8, 16#20AC/utf8, 16#1F600/utf8, "\r\n-">>, 50000),
    <<_:3, Unaligned:(byte_size(Text))/binary, _:5>> = <<0:3, Text/binary, 0:5>>,
    Bytes = binary_to_list(Text),
    Deep = lists:foldl(fun(N, Inner) -> [Inner, N rem 128 | <<"x">>] end, [], lists:seq(1, 100000)),
    Pieces = [binary:part(Text, Start, 10) || Start <- lists:seq(0, byte_size(Text) - 10, 10)],
    Inputs = [{text, [0, Text]}, {unaligned, [Unaligned | Unaligned]}, {bytes, Bytes}, {deep, Deep}, {pieces, Pieces}],
    [flatten(Name, Data) || {Name, Data} <- Inputs],
    [convert(Name, Data) || {Name, Data} <- [{binary, Text}, {unaligned_binary, Unaligned} | Inputs]],
    show(lists, [Bytes, binary_to_list(Unaligned, 2, 500000), bitstring_to_list(<<Text/binary, 1:1>>)]),
    show(odd_bits, [list_to_bitstring([<<1:1>>, Bytes, Text, <<1:2>>, Deep])]),
    show(copies, [binary:copy(Unaligned), binary:copy(Text, 3), binary:copy(<<1, 2, 3>>, 700001)]),
    show(seven_bits, [unicode:bin_is_7bit(<<0:4000000, Last>>) || Last <- [127, 128]]),
    show(common, [binary:longest_common_prefix([Text, Unaligned, Text, <<Text:600001/binary, 0>>])]),
    show(bad_text, [unicode:characters_to_list(D) || D <- [<<Text/binary, 255>>, <<Text/binary, 226>>, [Deep, [-1]]]]),
    search(Text, Unaligned),
    late_errors([Bytes, a]),
    %% OTP blames an internal function for these.
    io:format("~w~n", [[reason(Function, [[Bytes, a]]) || Function <- [iolist_to_iovec, crc32, md5]]]),
    limits().

flatten(Name, Data) ->
    Vector = erlang:iolist_to_iovec(Data),
    Md5 = erlang:md5_final(erlang:md5_update(erlang:md5_update(erlang:md5_init(), Data), Data)),
    Sums = [erlang:crc32(Data), erlang:adler32(7, Data), erlang:md5(Data), Md5],
    show({flatten, Name}, [iolist_size(Data), iolist_to_binary(Data), list_to_binary(Vector), Sums]).

convert(Name, Data) ->
    Functions = [characters_to_binary, characters_to_list],
    show({convert, Name}, [unicode:Function(Data, Encoding) || Function <- Functions, Encoding <- [unicode, latin1]]).

search(Text, Unaligned) ->
    Patterns = [<<",">>, <<"\r\n-abc">>, [<<"\r">>, <<"\r\n">>, <<"c, ">>], <<"absent">>, binary:part(Text, 5, 300000)],
    show(matches, [binary:matches(Text, Pattern) || Pattern <- Patterns]),
    show(split, [binary:split(Unaligned, Pattern, [global, trim, {scope, {9, 700000}}]) || Pattern <- Patterns]),
    %% Wherever a time slice ends, some of these matches lie across it.
    Needles = [<<"needle">>, <<"needles">>],
    show(far, [binary:match(<<0:Gap/unit:8, "needles">>, Needles) || Gap <- lists:seq(255990, 256003)]).

late_errors(Bad) ->
    Calls = [
        {erlang, iolist_size, [Bad]},
        {erlang, list_to_binary, [Bad]},
        {binary, list_to_bin, [Bad]},
        {unicode, characters_to_list, [Bad, latin1]}
    ],
    [
        try apply(Module, Function, Arguments) of
            _ -> io:format("~s was accepted~n", [Function])
        catch
            error:Reason:Stack ->
                [{M, F, Shown, _} | _] = Stack,
                io:format("~w in ~s:~s, with its arguments: ~w~n", [Reason, M, F, Shown =:= Arguments])
        end
     || {Module, Function, Arguments} <- Calls
    ].

limits() ->
    Largest = binary:decode_unsigned(binary:copy(<<255>>, 65535 * 8)),
    Attempts = [
        {'+', [Largest, 0]},
        {'+', [Largest, 1]},
        {'-', [-Largest, 1]},
        {'*', [Largest, 2]},
        {'*', [Largest, Largest]},
        {'bnot', [Largest]},
        {'bsl', [1, 4194239]},
        {'bsl', [1, 4194240]},
        {binary_to_integer, [binary:copy(<<"9">>, 1300000)]}
    ],
    [io:format("~s: ~w~n", [Function, reason(Function, Arguments)]) || {Function, Arguments} <- Attempts].

reason(Function, Arguments) ->
    try apply(erlang, Function, Arguments) of
        _ -> none
    catch
        error:Reason -> Reason
    end.

show(Name, Results) ->
    io:format("~w: ~w~n", [Name, [erlang:crc32(term_to_binary(Result, [{minor_version, 2}])) || Result <- Results]]).
