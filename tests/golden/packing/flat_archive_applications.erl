%% An archive may keep every .beam and .app file in its top folder, and its applications can still be started.
%% mix escript.build of Elixir 1.14 writes this layout, and so does gleescript.
%% no-gc-stress: it runs the compiler.
%% no-emulator: it needs the clause command beside the VM, which a cross build lacks
-module(flat_archive_applications).
-export([main/1]).

main(_) ->
    Main = beam("launcher", "main(_) -> io:format(\"~p~n\", [application:ensure_all_started(shop)]),"
                            " io:format(\"~p~n\", [application:get_env(shop, colour)])."),
    Files = [Main, app(shop, [stock]), app(stock, [])],
    ok = escript:create("tool", [shebang, {emu_args, "-escript main launcher"}, {archive, Files, []}]).

app(Name, Needs) ->
    Keys = [{vsn, "1"}, {modules, []}, {applications, [kernel, stdlib | Needs]}, {env, [{colour, blue}]}],
    {atom_to_list(Name) ++ ".app", iolist_to_binary(io_lib:format("~p.", [{application, Name, Keys}]))}.

beam(Name, Body) ->
    ok = file:write_file(Name ++ ".erl", ["-module(", Name, ").\n-export([main/1]).\n", Body, "\n"]),
    {ok, _, Beam} = compile:file(Name, [binary]),
    {Name ++ ".beam", Beam}.
