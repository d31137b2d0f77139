%% Without -escript main, an archive starts the module named like the file less its extension, whichever that is.
%% no-gc-stress: it runs the compiler.
%% no-emulator: it needs the clause command beside the VM, which a cross build lacks
-module(archive_name_extension).
-export([main/1]).

main(_) ->
    Archive = {archive, [beam("tool", "main(Words) -> io:format(\"ran ~s~n\", Words).")], []},
    ok = escript:create("tool.escript", [shebang, Archive]),
    ok = escript:create("tool.run", [shebang, Archive]),
    ok = escript:create("tool.zip", [Archive]).

beam(Name, Body) ->
    ok = file:write_file(Name ++ ".erl", ["-module(", Name, ").\n-export([main/1]).\n", Body, "\n"]),
    {ok, _, Beam} = compile:file(Name, [binary]),
    {Name ++ ".beam", Beam}.
