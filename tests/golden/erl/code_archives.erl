%% Code and resources are found inside .ez files, and inside the archive of an escript.
-module(code_archives).
-export([main/1, origin/0]).

-include("../helpers/lines.hrl").

main([build]) ->
    {_, Beam, _} = code:get_object_code(?MODULE),
    Files = fun(Top) ->
        [{Top ++ "/ebin/code_archives.beam", Beam}, {Top ++ "/include/motto", <<"be kind">>},
         {Top ++ "/ebin/shop.app", <<"{application, shop, [{vsn, \"2\"}]}.">>}]
    end,
    {ok, _} = zip:create("libs/shop-2.ez", Files("shop-2")),
    ok = escript:create("tool", [shebang, {emu_args, "-escript main code_archives"}, {archive, Files("shop"), []}]),
    halt();
main([look]) ->
    origin(),
    show("priv beside the archive", code:priv_dir(shop)),
    show("lib_dir", code:lib_dir(shop)),
    Folder = "libs/shop-2.ez/shop-2",
    show("listing", lists:sort(element(2, erl_prim_loader:list_dir(Folder)))),
    show("types", [element(3, element(2, erl_prim_loader:read_file_info(Folder ++ Name)))
                   || Name <- ["/ebin", "/include/motto"]]),
    show("absent", erl_prim_loader:get_file(Folder ++ "/include/none")),
    show("damaged", code:add_patha("libs/broken-1.ez/broken-1/ebin")),
    halt();
main(["as", "escript"]) ->
    origin().

origin() ->
    Ebin = filename:dirname(code:which(?MODULE)),
    show("loaded from", lists:nthtail(length(filename:split(Ebin)) - 3, filename:split(Ebin))),
    show("application", {application:load(shop), application:get_key(shop, vsn)}),
    show("resource", element(2, erl_prim_loader:get_file(filename:dirname(Ebin) ++ "/include/motto"))).
