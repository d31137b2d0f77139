%% Modules are found along the code path, which a program can change.
-module(code_paths).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    logger:set_primary_config(level, none),
    write("shop-1.2/ebin", item, "version() -> 1."),
    write("newer", item, "version() -> 2."),
    write("newer", other, "version() -> 3."),
    ok = file:write_file("newer/damaged.beam", "FOR1"),
    ?SHOW("not on the path", {code:which(item), code:ensure_loaded(item), code:get_object_code(item)}),
    ?SHOW("undef", try
        item:version(1)
    catch
        error:undef:Stack -> {hd(Stack), element(1, lists:nth(2, Stack))}
    end),
    ?SHOW("add", {code:add_pathz("shop-1.2/ebin/"), code:add_patha("missing"), lists:last(code:get_path())}),
    ?SHOW("folders", {
        code:lib_dir(shop) =:= filename:absname("shop-1.2"),
        code:priv_dir(shop) =:= filename:absname("shop-1.2/priv"),
        code:lib_dir(absent),
        code:where_is_file("item.beam")
    }),
    ?SHOW("loaded by a call", {code:is_loaded(item), item:version(), relative(code:which(item))}),
    ?SHOW("object code", element(2, code:get_object_code(item)) =:= element(2, file:read_file(code:which(item)))),
    ?SHOW("status", {code:module_status(item), code:add_patha("newer"), code:module_status([item, other])}),
    ?SHOW("load again", {code:load_file(item), item:version(), code:load_file(item), code:purge(item)}),
    ?SHOW("load_abs", {code:load_abs("shop-1.2/ebin/item"), item:version(), code:load_abs("nowhere/item")}),
    ?SHOW("damaged", {code:ensure_loaded(damaged), code:ensure_modules_loaded([other, absent])}),
    ?SHOW("wrong name", code:load_binary(renamed, "x", element(2, code:get_object_code(other)))),
    ?SHOW("all or nothing", {code:atomic_load([other, item]), erlang:check_old_code(other)}),
    ?SHOW("all", {code:purge(item), code:atomic_load([other, item]), item:version(), code:atomic_load([item, item])}),
    ?SHOW("sticky", {code:is_sticky(lists), code:load_file(lists), code:is_sticky(item)}),
    ?SHOW("stuck", {code:stick_mod(item), code:load_file(item), code:unstick_mod(item)}),
    ?SHOW("delete", {code:del_path("newer"), code:del_path("newer"), code:del_path(shop), code:module_status(item)}),
    ?SHOW("all_loaded", [lists:keymember(Module, 1, code:all_loaded()) || Module <- [item, code, absent]]),
    ?SHOW("OTP's own", {
        filelib:is_regular(filename:join(code:lib_dir(kernel), "include/file.hrl")),
        filename:basename(code:which(lists)),
        code:which(erlang),
        erlang:function_exported(gen_server, call, 2),
        erlang:function_exported(erlang, abs, 1),
        lists:member({abs, 1}, erlang:module_info(exports))
    }),
    write("shop-1.2/ebin", slow, "-on_load(init/0). version() -> 4. init() -> main ! ran, timer:sleep(20)."),
    register(main, self()),
    code:add_path("shop-1.2/ebin"),
    [spawn(fun() -> main ! slow:version() end) || _ <- [1, 2, 3]],
    ?SHOW("on_load runs once, first", [receive Message -> Message end || _ <- [1, 2, 3, 4]]).

write(Folder, Module, Text) ->
    {ok, Tokens, _} = erl_scan:string(lists:concat(["-module(", Module, "). -export([version/0]). ", Text])),
    {ok, Module, Beam} = compile:forms(forms(Tokens)),
    File = filename:join(Folder, lists:concat([Module, ".beam"])),
    ok = filelib:ensure_dir(File),
    ok = file:write_file(File, Beam).

forms([]) ->
    [];
forms(Tokens) ->
    {Form, [Dot | Rest]} = lists:splitwith(fun(Token) -> element(1, Token) =/= dot end, Tokens),
    [element(2, erl_parse:parse_form(Form ++ [Dot])) | forms(Rest)].

relative(File) -> lists:nthtail(length(filename:split(File)) - 3, filename:split(File)).
