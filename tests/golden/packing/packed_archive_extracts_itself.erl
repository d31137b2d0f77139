%% A program reads the files of its own archive with escript:extract/2, which is the way that OTP recommends.
%% That still works once the escript has been packed.
%% no-gc-stress: it runs the compiler.
-module(packed_archive_extracts_itself).
-export([main/1]).

main(_) ->
    {Name, Beam} = beam("tool",
        "main(_) ->"
        "    {ok, Sections} = escript:extract(escript:script_name(), []),"
        "    {ok, Files} = zip:extract(proplists:get_value(archive, Sections), [memory]),"
        "    io:format(\"~s~n\", [proplists:get_value(\"tool/priv/page.txt\", Files)])."),
    Files = [{"tool/ebin/" ++ Name, Beam}, {"tool/priv/page.txt", <<"page">>}],
    ok = escript:create("tool", [shebang, {archive, Files, []}]).

beam(Name, Body) ->
    ok = file:write_file(Name ++ ".erl", ["-module(", Name, ").\n-export([main/1]).\n", Body, "\n"]),
    {ok, _, Beam} = compile:file(Name, [binary]),
    {Name ++ ".beam", Beam}.
