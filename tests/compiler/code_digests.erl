%% Compiles every module of the stdlib in the given folder, and prints a digest of each one's Code chunk.
-module(code_digests).
-export([main/1]).

main([Stdlib]) ->
    Includes = [filename:join(Stdlib, "include") | filelib:wildcard(filename:join(Stdlib, "../kernel-*/include"))],
    Options = [binary, deterministic, report_errors | [{i, Folder} || Folder <- Includes]],
    lists:foreach(fun(File) -> print_digest(File, Options) end, filelib:wildcard(filename:join(Stdlib, "src/*.erl"))).

print_digest(File, Options) ->
    {ok, Module, Beam} = compile:noenv_file(File, Options),
    {ok, {Module, [{"Code", Code}]}} = beam_lib:chunks(Beam, ["Code"]),
    io:format("~s ~s~n", [binary:encode_hex(erlang:md5(Code)), Module]).
