%% Files with CRLF, a byte order mark, no final newline or invalid UTF-8.
%% otp: 29
-module(text_edges).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    Texts = [<<"a\r\nb\r">>, <<16#feff/utf8, "a\nb">>, <<"a\n", 255, "\nc\n">>, <<"a\nb", 195>>],
    Readers = [{line, fun(File) -> io:get_line(File, "") end}, {chars, fun(File) -> io:get_chars(File, "", 1) end},
               {bytes, fun file:read_line/1}, {word, fun(File) -> io:fread(File, "", "~ts") end}],
    [io:format("~w ~w ~w: ~w~n", [Text, Name, Modes, drain(Text, Modes, Read)])
     || Text <- Texts, {Name, Read} <- Readers, Modes <- [[], [{encoding, utf8}]],
        Name =/= chars orelse binary:match(Text, <<255>>) =:= nomatch],
    Wide = unicode:characters_to_binary([16#0a0a, 16#1f600, "\r\nz"], unicode, {utf16, little}),
    [show("utf16", drain(Wide, [{encoding, {utf16, little}}], Read)) || {Name, Read} <- Readers, Name =/= bytes],
    ok = file:write_file("terms", <<"a.\n\n{b, \"", 255, "\"}.\n">>),
    show("consult", file:consult("terms")),
    ok = file:write_file("terms", [lists:duplicate(3000, <<"{é, \"€\"}. "/utf8>>)]),
    {ok, Terms} = file:consult("terms"),
    io:format("one long line: ~w~n", [{length(Terms), lists:usort(Terms) =:= [{'é', "€"}]}]).

drain(Text, Modes, Read) ->
    ok = file:write_file("text", Text),
    {ok, File} = file:open("text", [read | Modes]),
    drain(File, Read).

drain(File, Read) ->
    case Read(File) of
        eof -> [];
        {error, _} = Error -> [Error];
        Data -> [Data | drain(File, Read)]
    end.
