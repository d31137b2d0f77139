%% Standard input with CRLF, a byte order mark, no final newline or invalid UTF-8, and its prompts.
%% otp: 29
-module(stdin_text_edges).
-export([main/1]).

main([How]) ->
    ok = io:setopts([{encoding, unicode}, {binary, How =:= "binary"}]),
    Results = drain(How),
    io:format("~s: ~w ~w~n", [How, Results, lists:keyfind(encoding, 1, io:getopts())]).

drain(How) ->
    case read(How) of
        eof -> [];
        {error, _} -> [error];
        Data -> [Data | drain(How)]
    end.

read("chars") -> io:get_chars("", 3);
read("numbers") -> io:fread("> ", "~d ~d");
read("terms") -> io:read('? ');
read(_) -> io:get_line("").
