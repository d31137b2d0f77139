%% What the shell's help and its line editor ask: the specifications of a module that was loaded from outside the code
%% path, and the width of a prompt.
%% otp: 29
%% no-gc-stress: it runs the compiler.
-module(shell_help).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    ok = file:make_dir("elsewhere"),
    ok = file:write_file("tool.erl", "-module(tool). -export([run/1]). -spec run(atom()) -> ok. run(_) -> ok."),
    {ok, tool} = compile:file("tool.erl", [debug_info, {outdir, "elsewhere"}]),
    show("before loading", code:get_doc(tool)),
    {module, tool} = code:load_abs("elsewhere/tool"),
    {ok, {docs_v1, _, _, _, _, _, Entries}} = code:get_doc(tool),
    show("specified", [Key || {Key, _, _, _, #{signature := [_]}} <- Entries]),
    [show("widths", [shell:prompt_width([Char], Encoding) || Char <- [$a, 225, 1000, 16#1F600]])
     || Encoding <- [unicode, latin1]].
