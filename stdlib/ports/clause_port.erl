%% stdlib/ports/clause_port.erl: control over child programs, beyond what OTP's ports give. docs/ports.md is the manual.
-module(clause_port).

-export([close_stdin/1, kill/2, setopts/2, run/3]).

-export_type([signal/0, active/0, run_options/0, run_result/0]).

-include_lib("kernel/include/file.hrl").

-type signal() ::
    sigterm | sigkill | sigint | sighup | sigquit | sigusr1 | sigusr2 | sigstop | sigcont | sigtstp | sigwinch |
    sigalrm | sigabrt | sigpipe | sigchld | sigill | sigtrap | sigbus | sigfpe | sigsegv | sigttin | sigttou |
    sigurg | sigxcpu | sigxfsz | sigprof | sigsys | sigvtalrm.
-type active() :: boolean() | once | -32768..32767.
-type text() :: string() | binary().
-type run_options() :: #{
    stdin => iodata(), timeout => timeout(), env => [{text(), text() | false}], cd => file:name_all()
}.
-type run_result() :: #{status := non_neg_integer(), stdout := binary(), stderr := binary()}.

%% A killed child is gone at once. Its pipes are too, unless a program that has left its group holds them.
-define(WAIT_FOR_KILLED_CHILD_MS, 500).
-define(LONGEST_TIMEOUT_MS, 16#ffffffff).

%% Writes what is queued, then closes the child's standard input. Its output and exit status still arrive.
-spec close_stdin(port() | atom()) -> ok.
close_stdin(_Port) -> erlang:nif_error(undefined).

%% Signals the child's process group. Does nothing if the group has ended.
-spec kill(port() | atom(), signal()) -> ok.
kill(_Port, _Signal) -> erlang:nif_error(undefined).

-spec setopts(port() | atom(), [{active, active()}]) -> ok.
setopts(_Port, _Options) -> erlang:nif_error(undefined).

%% Runs a program to its end, without a shell. A name that has no slash is looked for on PATH.
-spec run(text() | atom(), [text()], run_options()) -> {ok, run_result()} | {error, timeout | file:posix()}.
run(Program, Arguments, Options) ->
    try start(Program, Arguments, Options) of
        {Port, Deadline} -> finish(Port, clause_capture:collect(Port, infinity, Deadline))
    catch
        error:badarg -> error(badarg, [Program, Arguments, Options]);
        error:Posix when is_atom(Posix) -> {error, Posix}
    end.

start(Program, Arguments, Options) when is_map(Options) ->
    PortOptions = lists:flatmap(fun port_options/1, maps:to_list(Options)),
    Input = iolist_to_binary(maps:get(stdin, Options, <<>>)),
    Deadline = deadline(maps:get(timeout, Options, infinity)),
    Fixed = [{arg0, Program}, separate_stderr, {kill_on_close, 0}],
    File = locate(program_name(Program)),
    {clause_capture:open({File, Arguments}, Fixed ++ PortOptions, Input, output), Deadline};
start(_, _, _) ->
    error(badarg).

port_options({env, _} = Option) ->
    [Option];
port_options({cd, Directory} = Option) ->
    check_directory(file:read_file_info(Directory, [raw])),
    [Option];
port_options({Key, _}) when Key =:= stdin; Key =:= timeout ->
    [];
port_options(_) ->
    error(badarg).

%% A port would report this as an exit status, which the caller could not tell from the program's own.
check_directory({ok, #file_info{type = directory}}) -> ok;
check_directory({ok, _}) -> error(enotdir);
check_directory({error, Reason}) -> error(Reason).

deadline(infinity) -> infinity;
deadline(Timeout) when is_integer(Timeout), Timeout >= 0, Timeout =< ?LONGEST_TIMEOUT_MS ->
    erlang:monotonic_time(millisecond) + Timeout;
deadline(_) -> error(badarg).

program_name(Program) when is_atom(Program) ->
    atom_to_list(Program);
program_name(Program) ->
    case unicode:characters_to_list(Program) of
        [_ | _] = Name -> Name;
        _ -> error(badarg)
    end.

%% The name is made absolute, so that it means the same in the child's working directory.
locate(Name) ->
    case filename:basename(Name) =/= Name orelse os:find_executable(Name) of
        true -> filename:absname(Name);
        false -> error(enoent);
        File -> filename:absname(File)
    end.

finish(Port, {error, timeout} = Result) ->
    ok = ?MODULE:kill(Port, sigkill),
    _ = clause_capture:collect(Port, infinity, deadline(?WAIT_FOR_KILLED_CHILD_MS)),
    clause_capture:close(Port),
    Result;
finish(Port, Result) ->
    clause_capture:close(Port),
    Result.
