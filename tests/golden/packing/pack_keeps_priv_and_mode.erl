%% All of priv is packed, and packing again does not open up a private file.
%% clause-only: it uses the packer.
%% no-gc-stress: it runs the compiler.
%% no-emulator: it needs the clause command beside the VM, which a cross build lacks
-module(pack_keeps_priv_and_mode).
-export([main/1]).

-include_lib("kernel/include/file.hrl").

main(_) ->
    put_file("p.tmp/app.erl", "-module(app). -export([main/1]).\n"
                              "main(_) -> io:format(\"~p~n\", [filelib:wildcard(\"*\", code:priv_dir(app))]).\n"),
    put_file("p.tmp/app/ebin/app.app", "{application, app, [{vsn, \"1\"}]}.\n"),
    _ = [put_file("p.tmp/app/priv/" ++ Name, "text") || Name <- ["words.a", "words.b", "words.o"]],
    {ok, app} = compile:file("p.tmp/app.erl", [{outdir, "p.tmp/app/ebin"}]),
    put_file("p.tmp/app.cbc", ""),
    ok = file:change_mode("p.tmp/app.cbc", 8#600),
    {ok, Vm} = file:read_link("/proc/self/exe"),
    Packer = filename:join(filename:dirname(Vm), "clause"),
    io:put_chars(os:cmd(["umask 022; ", Packer, " pack -o p.tmp/app.cbc p.tmp/app && ", Vm, " p.tmp/app.cbc"])),
    {ok, #file_info{mode = Mode}} = file:read_file_info("p.tmp/app.cbc"),
    io:format("mode ~.8b~n", [Mode band 8#777]),
    ok = file:del_dir_r("p.tmp").

put_file(Name, Text) ->
    ok = filelib:ensure_dir(Name),
    ok = file:write_file(Name, Text).
