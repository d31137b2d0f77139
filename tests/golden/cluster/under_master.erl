%% A node that is started with -master, as by module slave, passes its output to that node, and can open files.
%% no-windows: it starts a shell script by its path
-module(under_master).
-export([main/1]).

-include("../helpers/lines.hrl").

main(_) ->
    register(?MODULE, self()),
    ok = file:write_file("note", "kept."),
    %% It lasts until this node ends, because halting at once could lose the message, on OTP too.
    Report = "io:format(\"from two~n\"), {under_master, one@localhost} ! file:consult(\"note\"),"
             " monitor_node(one@localhost, true), receive {nodedown, _} -> halt() end.",
    Arguments = ["two", "-master", "one@localhost", "-eval", Report],
    open_port({spawn_executable, os:find_executable("start_node")}, [
        {args, Arguments}, {env, [{"RUNTIME", os:getenv("PEER_RUNTIME")}]}
    ]),
    receive {Outcome, Terms} when is_atom(Outcome) -> show("file", {Outcome, Terms}) end.
