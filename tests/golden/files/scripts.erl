%% file:eval/1, script/1 and their kin that search a path.
-module(scripts).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    ok = file:make_dir("dir"),
    ok = file:write_file("dir/sum", "X = 1.\nX + Y.\n"),
    ok = file:write_file("dir/terms", "{a, 1}.\n[b].\n"),
    ok = file:write_file("empty", "%% nothing\n"),
    ok = file:write_file("bad", "1 +.\nput(reached, yes).\n"),
    Bindings = erl_eval:add_binding('Y', 2, erl_eval:new_bindings()),
    show("script", file:script("dir/sum", Bindings)),
    show("eval", file:eval("dir/sum", Bindings)),
    {error, {Line, file, {error, Reason, _}}} = file:script("dir/sum"),
    show("exception", {Line, Reason}),
    {error, NoValue} = file:script("empty"),
    show("no value", {NoValue, file:format_error(NoValue), file:eval("empty")}),
    {error, Syntax} = file:eval("bad"),
    show("syntax error", {lists:flatten(file:format_error(Syntax)), get(reached)}),
    show("path_script", file:path_script([".", "dir"], "sum", Bindings)),
    show("path_eval", file:path_eval(["empty", dir], sum, Bindings)),
    show("path_consult", file:path_consult(["none", "dir"], "terms")),
    show("not on the path", file:path_consult(["."], "terms")),
    show("bad name", file:path_open(["."], 42, [read])).
