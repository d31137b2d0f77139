%% A file's I/O server takes requests with the encodings that epp reports, `utf8` and `none`, as systools sends them.
-module(io_request_utf8).
-export([main/1]).
main(_) ->
    ok = file:write_file("x.rel", "{release, a}.\n{second}.\nline\n"),
    {ok, F} = file:open("x.rel", [read]),
    Encoding = case epp:set_encoding(F) of none -> utf8; E -> E end,
    io:format("~p~n", [Encoding]),
    io:format("~p~n", [io:request(F, {get_until, Encoding, '', erl_scan, tokens, [1]})]),
    io:format("~p~n", [io:request(F, {get_line, Encoding, ''})]),
    ok = file:write_file("y.rel", "{release, b}.\n"),
    io:format("~p~n", [try systools_lib:read_term("y.rel") catch _:R -> {crash, R} end]).
