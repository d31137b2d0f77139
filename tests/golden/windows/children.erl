%% A child's command line, status, streams, environment and folder, and os:cmd/1, on Windows.
%% only-windows: it runs cmd.exe, and expects Windows's exit codes
-module(children).
-export([main/1]).
-include("itself.hrl").

main([]) ->
    show("a command line", command("cmd /c echo one two")),
    show("a plain exit code", command("cmd /c exit 300")),
    show("an unknown command", failure({spawn, "no-such-program"}, [])),
    show("a missing file", failure({spawn_executable, "no-such-program.exe"}, [])),
    show("a folder", failure({spawn_executable, "."}, [])),
    show("a missing folder", failure({spawn_executable, vm()}, [{cd, "nowhere"}])),

    Path = os:getenv("PATH"),
    true = os:putenv("Path", filename:dirname(vm()) ++ ";" ++ Path),
    show("searched on the path", command(filename:basename(vm(), ".exe") ++ " \"" ++ program() ++ "\" status 7")),
    show("found", filename:basename(os:find_executable("clause-vm"))),
    true = os:putenv("PATH", Path),

    true = os:putenv("Colour", "red"),
    show("inherited", collect(start(["variable", "COLOUR"], []))),
    show("changed", collect(start(["variable", "colour"], [{env, [{"COLOUR", "grün 日本"}]}]))),
    show("removed", collect(start(["variable", "Colour"], [{env, [{"colour", false}]}]))),
    ok = file:make_dir("földer 日"),
    show("folder", collect(start(["folder"], [{cd, "földer 日"}]))),

    show("merged", collect(start(["both"], [stderr_to_stdout]))),
    show("separate", clause_port:run(vm(), [program(), "both"], #{})),
    Other = start(["three_and_four"], [nouse_stdio]),
    port_command(Other, "by 3 and 4"),
    show("without stdio", collect(Other)),
    Own = start(["pid"], []),
    {os_pid, Pid} = erlang:port_info(Own, os_pid),
    show("os_pid is the child's own", collect(Own) =:= {0, integer_to_binary(Pid)}),
    Echo = start(["echo"], []),
    port_command(Echo, "until the end"),
    ok = clause_port:close_stdin(Echo),
    show("closed input", collect(Echo)),

    show("os:cmd", os:cmd("echo out& echo error>&2")),
    true = os:unsetenv("COMSPEC"),
    show("without COMSPEC", os:cmd("echo still")),
    ok = file:write_file("shell.cmd", "@echo shell %*\r\n"),
    true = os:putenv("COMSPEC", filename:absname("shell.cmd")),
    show("with another COMSPEC", os:cmd("word"));
main(["status", Status]) ->
    halt(list_to_integer(Status));
main(["variable", Name]) ->
    io:format("~ts", [os:getenv(Name, "unset")]);
main(["folder"]) ->
    io:format("~ts", [filename:basename(element(2, file:get_cwd()))]);
main(["both"]) ->
    io:format("out "),
    io:format(standard_error, "error", []);
main(["three_and_four"]) ->
    Port = open_port({fd, 3, 4}, []),
    {data, Data} = next(Port),
    port_command(Port, string:uppercase(Data));
main(["pid"]) ->
    io:put_chars(os:getpid());
main(["echo"]) ->
    echo().

command(Line) -> collect(open_port({spawn, Line}, [binary, exit_status])).

failure(Name, Options) ->
    try open_port(Name, Options) catch error:Reason -> Reason end.
