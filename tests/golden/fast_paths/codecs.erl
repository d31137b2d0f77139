%% Base64 and hexadecimal, of every short length and of damaged text.
%% otp: 27
-module(codecs).
-export([main/1]).

main([]) ->
    rand:seed(exsss, 1),
    Inputs = [rand:bytes(Size) || Size <- lists:seq(0, 70) ++ [1000]],
    Options = [[] | [[#{mode => Mode, padding => Padding}] || Mode <- [standard, urlsafe, other], Padding <- [true, false]]],
    Base64 = [call(base64, encode, [Input | More]) || Input <- Inputs, More <- Options],
    report(base64_encode, Base64),
    report(base64_decode, [call(base64, decode, [Text | More]) || Sound <- Base64, Text <- damaged(Sound), More <- Options]),
    Hex = [call(binary, encode_hex, [Input | More]) || Input <- Inputs, More <- [[], [lowercase], [uppercase]]],
    report(encode_hex, Hex),
    report(decode_hex, [call(binary, decode_hex, [Text]) || Sound <- Hex, Text <- damaged(Sound)]),
    report(refused, [call(base64, encode, [<<1:3>>]), call(base64, decode, [<<"====">>]), call(base64, decode, [<<"A===">>]),
                     call(base64, encode, [<<>>, []]), call(binary, encode_hex, [<<>>, other])]).

report(Name, Results) -> io:format("~w ~w~n", [Name, erlang:phash2(Results)]).

call(Module, Name, Arguments) -> try apply(Module, Name, Arguments) catch error:Reason -> {failed, Reason} end.

damaged(<<>>) ->
    [<<>>];
damaged(Text) ->
    {Front, <<_, Back/binary>>} = split_binary(Text, rand:uniform(byte_size(Text)) - 1),
    [Text, <<Front/binary, Back/binary>>, <<Front/binary, (binary:at(<<"= \n/_fG", 200>>, rand:uniform(8) - 1)), Back/binary>>].
