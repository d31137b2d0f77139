%% Kernel's servers are found by name and do their jobs, and a stray message ends none of them.
-module(kernel_names).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    ?SHOW("names", [is_pid(whereis(Name)) || Name <- [file_server_2, inet_db, kernel_refc]]),
    ok = file:write_file("note", "text"),
    ?SHOW("file server", gen_server:call(file_server_2, {read_file, "note"})),
    ?SHOW("made-up code", code:finish_loading({prepared_code, [{a, b, c}]})),
    code_server ! {{self(), tag}, nonsense},
    init ! {service_started, nonsense},
    init ! {get_status, nobody, tag},
    ?SHOW("alive", {is_list(code:get_path()), is_tuple(init:get_status())}),
    ?SHOW("bad status", init:stop([1000])),
    [ok = filelib:ensure_path(Folder) || Folder <- ["shop-git/ebin", "plain"]],
    ok = code:add_paths(["shop-git/ebin", "plain"]),
    ?SHOW("any version", filename:basename(code:lib_dir(shop))),
    ?SHOW("no application", {code:lib_dir(plain), code:priv_dir(lists:duplicate(300, $a))}).
