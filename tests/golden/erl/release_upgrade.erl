%% release_handler upgrades a running release: its server keeps its state, and a restart boots the new version.
%% no-emulator: the VM starts its own executable again
-module(release_upgrade).
-export([main/1]).

-include("../helpers/lines.hrl").

main([build]) ->
    lists:foreach(fun release/1, ["1", "2"]),
    write("lib/till-2/ebin/till.appup", {"2", [{"1", [{update, till, {advanced, []}}]}], [{"1", []}]}),
    ok = systools:make_relup("rel/2/shop", ["rel/1/shop"], ["rel/1/shop"], options("2")),
    ok = release_handler:create_RELEASES(code:root_dir(), filename:absname("rel"),
                                         filename:absname("rel/1/shop.rel"), folders("1")),
    halt();
main([run]) ->
    show("booted", {init:script_id(), gen_server:call(till, show)}),
    case init:script_id() of
        {_, "1"} ->
            Pid = whereis(till),
            {ok, "2"} = release_handler:set_unpacked(filename:absname("rel/2/shop.rel"), folders("2")),
            show("install", release_handler:install_release("2")),
            show("upgraded", {gen_server:call(Pid, show), application:get_key(till, vsn)}),
            ok = release_handler:make_permanent("2"),
            show("releases", [{Version, Status} || {_, Version, _, Status} <- release_handler:which_releases()]),
            init:restart();
        {_, "2"} ->
            init:stop()
    end.

release(Version) ->
    Ebin = "lib/till-" ++ Version ++ "/ebin/",
    write(Ebin ++ "till.app", {application, till, [
        {description, "a till"}, {vsn, Version}, {modules, [till]}, {registered, []},
        {applications, [kernel, stdlib]}, {mod, {till, []}}
    ]}),
    ok = file:write_file("till.erl", [
        "-module(till). -export([start/2, stop/1, init/1, handle_call/3, code_change/3]).\n"
        "start(_, _) -> supervisor:start_link(till, top).\n"
        "stop(_) -> ok.\n"
        "init(top) -> {ok, {#{}, [#{id => till, modules => [till],"
        "                           start => {gen_server, start_link, [{local, till}, till, fresh, []]}}]}};\n"
        "init(State) -> {ok, State}.\n"
        "handle_call(show, _, State) -> {reply, {", Version, ", State, application:get_env(till, size)}, State}.\n"
        "code_change(_, State, _) -> {ok, {changed, State}}.\n"
    ]),
    {ok, till} = compile:file("till", [{outdir, Ebin}]),
    _ = application:load(sasl),
    Otp = [{App, element(2, application:get_key(App, vsn))} || App <- [kernel, stdlib, sasl]],
    Folder = "rel/" ++ Version ++ "/",
    Erts = {erts, erlang:system_info(version)},
    write(Folder ++ "shop.rel", {release, {"shop", Version}, Erts, Otp ++ [{till, Version}]}),
    write(Folder ++ "sys.config", [{till, [{size, list_to_integer(Version)}]}]),
    ok = systools:make_script(Folder ++ "shop", [local | options(Version)]),
    ok = file:rename(Folder ++ "shop.boot", Folder ++ "start.boot").

options(Version) -> [{path, ["lib/*/ebin"]}, {outdir, "rel/" ++ Version}].

folders(Version) -> [{till, Version, filename:absname("lib")}].

write(File, Term) ->
    ok = filelib:ensure_dir(File),
    ok = file:write_file(File, io_lib:format("~p.~n", [Term])).
