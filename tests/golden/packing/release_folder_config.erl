%% A release keeps its settings in releases/VERSION/sys.config, and clause pack takes those with the folder.
%% On OTP the driver passes the flags that a start script would.
%% no-gc-stress: it runs the compiler.
-module(release_folder_config).
-export([main/1]).

main(_) ->
    {Name, Beam} = beam("shop", "main(_) -> application:load(shop),"
                                " io:format(\"~p~n\", [application:get_env(shop, colour)])."),
    write("rel/lib/shop-1/ebin/" ++ Name, Beam),
    write("rel/lib/shop-1/ebin/shop.app", "{application, shop, [{vsn, \"1\"}, {modules, [shop]}]}."),
    write("rel/releases/start_erl.data", [erlang:system_info(version), " 1\n"]),
    write("rel/releases/1/sys.config", "[{shop, [{colour, blue}]}].").

write(Path, Contents) ->
    ok = filelib:ensure_dir(Path),
    ok = file:write_file(Path, Contents).

beam(Name, Body) ->
    ok = file:write_file(Name ++ ".erl", ["-module(", Name, ").\n-export([main/1]).\n", Body, "\n"]),
    {ok, _, Beam} = compile:file(Name, [binary]),
    {Name ++ ".beam", Beam}.
