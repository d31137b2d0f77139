%% Opening ports, and reading what they send.
-compile({nowarn_unused_function, [cat/1, shell/2, next/1, outcome/1, outcome/2,
                                   until_exit/1, until_eof/1, is_open/1, make_gate/1, open_gate/1]}).

cat(Options) ->
    open_port({spawn, "cat"}, Options).

shell(Script, Options) ->
    open_port({spawn_executable, "/bin/sh"}, [{args, ["-c", Script]} | Options]).

next(Port) ->
    receive
        {Port, Message} -> Message;
        {'EXIT', Port, Reason} -> {exit, Reason}
    end.

outcome(Port) ->
    outcome(Port, []).

outcome(Port, Output) ->
    receive
        {Port, {data, Data}} -> outcome(Port, [Output, Data]);
        {Port, {exit_status, Status}} -> {Status, binary_to_list(iolist_to_binary(Output))}
    end.

until_exit(Port) ->
    receive
        {Port, Message} -> [Message | until_exit(Port)];
        {'EXIT', Port, Reason} -> [{exit, Reason}]
    end.

until_eof(Port) ->
    receive
        {Port, eof} -> [eof];
        {Port, Message} -> [Message | until_eof(Port)]
    end.

is_open(Port) ->
    erlang:port_info(Port) =/= undefined.

%% A child waits at a gate with `read _ < NAME` until open_gate/1 is called.
make_gate(Name) ->
    "" = os:cmd("mkfifo " ++ Name).

open_gate(Name) ->
    "" = os:cmd("echo > " ++ Name).
