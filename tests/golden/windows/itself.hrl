%% For the cases of this folder, which start themselves as children. CLAUSE_VM names clause-vm.exe.
-compile([nowarn_unused_function]).

vm() -> os:getenv("CLAUSE_VM").

program() -> filename:absname(escript:script_name()).

start(Arguments, Options) ->
    open_port({spawn_executable, vm()}, [{args, [program() | Arguments]}, binary, exit_status | Options]).

%% Gives the exit status, and all the output.
collect(Port) -> collect(Port, <<>>).

collect(Port, Output) ->
    receive
        {Port, {data, Data}} -> collect(Port, <<Output/binary, Data/binary>>);
        {Port, {exit_status, Status}} -> {Status, Output}
    end.

next(Port) ->
    receive {Port, Message} -> Message end.

%% As a child: sends back all that comes.
echo() -> echo(open_port({fd, 0, 1}, [binary, eof])).

echo(Port) ->
    case next(Port) of
        {data, Data} -> port_command(Port, Data), echo(Port);
        eof -> ok
    end.

%% Unlike that of helpers/lines.hrl, it prints Unicode as text.
show(Label, Value) -> io:format("~s: ~0tp~n", [Label, Value]).
