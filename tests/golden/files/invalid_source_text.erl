%% The error for bytes that are not UTF-8 names the start of the token or comment that holds them.
-module(invalid_source_text).
-export([main/1]).

main(_) ->
    [show(Text) || Text <- [<<"a.\n  %% Bj", 246, "rn\n">>, <<"a.\nb(\"x", 246, "\").\n">>, <<"a.\n", 246>>]].

show(Text) ->
    ok = file:write_file("source", Text),
    {ok, File} = file:open("source", [read, {encoding, utf8}]),
    {ok, _, Next} = io:scan_erl_form(File, '', {1, 1}),
    io:format("~0p~n", [io:scan_erl_form(File, '', Next)]).
