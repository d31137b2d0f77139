%% A script finds modules through ERL_LIBS on its %%! line or in the environment, and in the current folder.
-module(script_finds_libraries).
-export([main/1]).

main(_) ->
    {Library, Beam} = beam("library", "main(_) -> found."),
    ok = filelib:ensure_dir("deps/library/ebin/"),
    ok = file:write_file("deps/library/ebin/" ++ Library, Beam),
    _ = beam("beside", "main(_) -> found."),
    script("by_flag", "-env ERL_LIBS deps", "io:format(\"flag ~p~n\", [library:main([])])"),
    script("by_variable", "", "io:format(\"variable ~p~n\", [library:main([])])"),
    script("by_folder", "", "compile:file(beside), io:format(\"folder ~p~n\", [beside:main([])])").

beam(Name, Body) ->
    ok = file:write_file(Name ++ ".erl", ["-module(", Name, ").\n-export([main/1]).\n", Body, "\n"]),
    {ok, _, Beam} = compile:file(Name, [binary]),
    {Name ++ ".beam", Beam}.

script(Name, Flags, Body) ->
    ok = file:write_file(Name, ["#!/usr/bin/env escript\n%%! ", Flags, "\nmain(_) -> ", Body, ".\n"]).
