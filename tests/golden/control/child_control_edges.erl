%% The order of the last messages under active modes, groups that outlive their leader, and bad arguments.
%% clause-only: OTP has no clause_port
-module(child_control_edges).
-export([main/1]).

-include("../helpers/lines.hrl").
-include("../helpers/ports.hrl").

main(_) ->
    process_flag(trap_exit, true),
    Silent = shell("exit 2", [{active, false}, exit_status]),
    show("passive, without data", until_exit(Silent)),
    Held = shell("printf 'a\\nb'", [{active, false}, {line, 9}, exit_status]),
    show("the status waits behind data", receive {Held, Early} -> Early after 100 -> nothing end),
    ok = clause_port:setopts(Held, [{active, 1}]),
    show("one message", [receive {Held, Message} -> Message end || _ <- [1, 2, 3]]),
    ok = clause_port:setopts(Held, [{active, true}]),
    show("the rest", until_exit(Held)),
    show("an unterminated stderr", until_exit(shell("printf e >&2", [{line, 9}, separate_stderr, exit_status]))),

    Orphans = shell("sleep 60 & echo $$", [{line, 20}, exit_status]),
    Leader = receive {Orphans, {data, {eol, OsPid}}} -> OsPid end,
    await(fun() -> not filelib:is_dir("/proc/" ++ Leader) end),
    ok = clause_port:kill(Orphans, sigkill),
    show("a group without its leader", until_exit(Orphans)),

    Shut = shell("cat; exec sleep 60", [{kill_on_close, 0}]),
    ok = clause_port:close_stdin(Shut),
    ok = clause_port:close_stdin(Shut),
    port_command(Shut, "late"),
    show("a command after close_stdin", until_exit(Shut)),

    Run = fun(Options) -> clause_port:run("sh", ["-c", "echo $V; pwd -P"], Options) end,
    {ok, #{stdout := Stdout}} = Run(#{env => [{"V", "set"}], cd => "/"}),
    show("env and cd", Stdout),
    show("missing directory", Run(#{cd => "missing"})),
    show("endless output", clause_port:run("yes", [], #{timeout => 20})),
    show("a descriptor that only writes", until_exit(open_port({fd, 7, 7}, [in]))),
    Descriptor = open_port({fd, 2, 2}, [out]),
    Cat = shell("cat", []),
    show("bad arguments", lists:usort([try Call() catch error:Reason -> Reason end || Call <- [
        fun() -> Run(#{colour => red}) end,
        fun() -> Run(#{timeout => -1}) end,
        fun() -> Run(#{stdin => atom}) end,
        fun() -> clause_port:run("sh", [1], #{}) end,
        fun() -> clause_port:kill(Cat, sigwhat) end,
        fun() -> clause_port:kill(Descriptor, sigterm) end,
        fun() -> clause_port:close_stdin(Shut) end,
        fun() -> clause_port:setopts(Cat, [{active, 40000}]) end,
        fun() -> shell("true", [separate_stderr, stderr_to_stdout]) end,
        fun() -> open_port({fd, 2, 2}, [{kill_on_close, 1}]) end
    ]])),
    show("mailbox", process_info(self(), messages)).

await(Condition) ->
    Condition() orelse receive after 5 -> await(Condition) end.
