%% erlang:decode_packet/3 on chosen input, and on random input of which only a digest is shown.
%% otp: 29
-module(decode_packet).
-export([main/1]).

main(_) ->
    [show(Type, Input, []) || {Type, Input} <- [
        {2, <<0, 2, "abc">>}, {4, <<0, 0, 1, 0, 1>>}, {4, <<128, 0, 0, 0>>}, {raw, <<>>}, {asn1, <<31, 129, 1, 129, 1, 7, 8>>},
        {cdr, <<"GIOP", 1, 0, 1, 0, 1, 0, 0, 0, 7, 8>>}, {sunrm, <<128, 0, 0, 1, 7, 8>>}, {tpkt, <<3, 0, 0, 5, 7, 8>>},
        {fcgi, <<1, 1, 0, 1, 0, 1, 2, 0, 7, 0, 0, 9>>}, {ssl_tls, <<22, 3, 1, 0, 1, 7, 8>>},
        {ssl_tls, <<128, 5, 1, 3, 1, 7, 8, 9>>}, {http, <<"GET HTTPS://[::1]:8/a HTTP/1.1\n">>},
        {http_bin, <<"CONNECT a:80 HTTP/1.1\r\n">>}, {http, <<"HTTP/1.1  200  a b \n">>},
        {httph, <<"a-bC_d: b\r\n c\r\nx">>}, {httph_bin, <<"hOST:x\r\n">>}, {httph_bin, <<"hOST:x\r\n\r\n">>},
        {3, <<>>}, {line, "list"}
    ]],
    [show(line, <<"ab;cd\nef">>, Options) || Options <- [
        [{line_length, 4}], [{packet_size, 4}], [{line_delimiter, $;}], [{line_delimiter, 256}], [{colour, 1}]
    ]],
    rand:seed(exsss, 1),
    Bytes = [0, 0, 0, 1, 1, 2, 3, 5, 31, 128, 129, 130, $\n, "GIOP"],
    Words = ["GET", "x", " ", " ", "/", "HTTP/", "1", ".", " HTTP/1.1", "\r\n", "\n", ":", "http://", "[", "]", "*", "\t",
             "host", "-", 200],
    [digest(Type, Bytes) || Type <- [raw, 1, 2, 4, asn1, cdr, sunrm, fcgi, tpkt, line]],
    [digest(Type, Words) || Type <- [http, http_bin, httph, httph_bin]].

show(Type, Input, Options) ->
    io:format("~w ~0p ~w: ~0p~n", [Type, Input, Options, decode(Type, Input, Options)]).

decode(Type, Input, Options) ->
    try erlang:decode_packet(Type, Input, Options) catch error:Reason -> Reason end.

digest(Type, Pieces) ->
    Results = [decode(Type, random_input(Pieces), pick([[], [], [{packet_size, 12}], [{line_length, 9}]]))
               || _ <- lists:seq(1, 3000)],
    io:format("~w: ~w~n", [Type, erlang:phash2(Results)]).

random_input(Pieces) ->
    iolist_to_binary([pick(Pieces) || _ <- lists:seq(1, rand:uniform(14))]).

pick(Choices) ->
    lists:nth(rand:uniform(length(Choices)), Choices).
