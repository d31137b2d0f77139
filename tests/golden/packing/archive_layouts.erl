%% What an escript finds in its own archive: applications without an .app file, data beside the modules, and paths that
%% go through the script. It may also call modules of OTP whose names it computes.
%% no-gc-stress: it runs the compiler.
%% no-emulator: it needs the clause command beside the VM, which a cross build lacks
-module(archive_layouts).
-export([main/1]).

main([]) ->
    {ok, Own} = file:read_file(filename:join(os:getenv("BEAMS"), "archive_layouts.beam")),
    Files = [{"kit/ebin/archive_layouts.beam", Own}, {"kit/ebin/twice.beam", beam(twice, from_ebin)},
             {"twice.beam", beam(twice, from_the_top)}, {"kit/priv/page.txt", <<"page">>},
             {"samples/broken.beam", <<"not code">>}, {"samples/deep/note.txt", <<"note">>}],
    {ok, {_, Zip}} = zip:create("zip", Files, [memory]),
    ok = file:write_file("tool", ["#!/usr/bin/env escript\n%%! -escript main archive_layouts\n", Zip]),
    ok = file:write_file("archive_layouts.bat", ["@echo off\n", Zip]),
    ok = file:make_symlink("tool", "link");
main(["files"]) ->
    Script = filename:absname(escript:script_name()),
    show(twice:origin()),
    show(contents(filename:join(code:priv_dir(kit), "page.txt"))),
    [show(contents(Name ++ "/samples/deep/note.txt")) || Name <- [Script, "./tool", "link"]],
    show(contents(Script ++ "/samples/broken.beam")),
    show(contents(Script ++ "/samples/absent")),
    show(contents("archive_layouts.bat/samples/deep/note.txt")),
    Folders = ["", "/samples", "/", "/.", "/samples/..", "/samples/./deep/../..", "/kit/../samples"],
    [show(lists:sort(element(2, erl_prim_loader:list_dir(Script ++ Inner)))) || Inner <- Folders],
    show(contents(Script ++ "/kit/../samples/deep/note.txt")),
    show(apply(list_to_atom("xmerl" ++ os:getenv("UNSET", "_lib")), export_text, ["<"]));
main(["header"]) ->
    show(started).

show(Term) -> io:format("~p~n", [Term]).

contents(Name) ->
    case erl_prim_loader:get_file(Name) of
        {ok, Contents, _} -> Contents;
        error -> error
    end.

beam(Module, Origin) ->
    Forms = [{attribute, 1, module, Module}, {attribute, 1, export, [{origin, 0}]},
             {function, 1, origin, 0, [{clause, 1, [], [], [{atom, 1, Origin}]}]}],
    {ok, Module, Beam} = compile:forms(Forms),
    Beam.
