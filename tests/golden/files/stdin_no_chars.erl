%% A request for no characters gives none while there is input, and eof at its end. A file never says eof to it.
-module(stdin_no_chars).
-export([main/1]).

main(_) ->
    io:format("~p~n", [[io:get_chars("", Count) || Count <- [0, 2, 0, 1, 0, 1, 0]]]),
    io:format("~p~n", [file:read(standard_io, 0)]),
    ok = file:write_file("empty", ""),
    {ok, File} = file:open("empty", [read]),
    {ok, Memory} = file:open("", [ram, read]),
    io:format("~p~n", [{io:get_chars(File, "", 0), file:pread(Memory, 0, 0)}]).
