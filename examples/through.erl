%% Pipes standard input through a child program that reads all of it, and ends with the child's exit status.
%%
%%     printf 'pear\napple\n' | tools/run examples/through.erl sort
%%
%% Memory stays flat however much passes: each port is asked for one piece at a time, and a process is suspended while
%% the port that it writes to is busy.
-module(through).
-export([main/1]).

-spec main([string()]) -> no_return().
main([Program | Arguments]) ->
    case os:find_executable(Program) of
        false -> fail(Program ++ ": command not found", 127);
        File -> halt(run(File, Arguments))
    end;
main([]) ->
    fail("usage: through PROGRAM [ARGUMENT...]", 2).

-spec fail(string(), pos_integer()) -> no_return().
fail(Message, Status) ->
    io:format(standard_error, "~ts~n", [Message]),
    halt(Status).

run(File, Arguments) ->
    Child = open_port({spawn_executable, File}, [{args, Arguments}, binary, eof, exit_status, {active, once}]),
    spawn_link(fun() ->
        eof = copy(open_port({fd, 0, 1}, [in, binary, eof, {active, once}]), Child),
        clause_port:close_stdin(Child)
    end),
    {exit_status, Status} = copy(Child, open_port({fd, 0, 1}, [out])),
    Status.

%% Returns the first message from the port that is not data.
copy(From, To) ->
    receive
        {From, {data, Data}} ->
            port_command(To, Data),
            clause_port:setopts(From, [{active, once}]),
            copy(From, To);
        {From, End} ->
            End
    end.
