%% stdlib/ports/os.erl: the operating system: commands, the environment, signals and clocks.
-module(os).

-export([version/0, cmd/1, cmd/2, find_executable/1, find_executable/2, getenv/0, getenv/2, set_signal/2]).
%% Builtins.
-export([type/0, env/0, getenv/1, putenv/2, unsetenv/1, getpid/0]).
-export([perf_counter/0, perf_counter/1, system_time/0, system_time/1, timestamp/0]).
-export([set_signal_action/2, system_release/0]).

-export_type([env_var_name/0, env_var_value/0, env_var_name_value/0, os_command/0, os_command_opts/0]).

-include_lib("kernel/include/file.hrl").

-type env_var_name() :: nonempty_string().
-type env_var_value() :: string().
-type env_var_name_value() :: nonempty_string().
-type os_command() :: atom() | io_lib:chars().
-type os_command_opts() :: #{max_size => non_neg_integer() | infinity, exception_on_failure => boolean()}.

-spec version() -> {non_neg_integer(), non_neg_integer(), non_neg_integer()}.
version() ->
    Parts = string:split(?MODULE:system_release(), ".", all),
    [Major, Minor, Patch | _] = [leading_integer(Part) || Part <- Parts] ++ [0, 0],
    {Major, Minor, Patch}.

leading_integer(Text) ->
    case string:to_integer(Text) of
        {error, _} -> 0;
        {Integer, _} -> Integer
    end.

-spec cmd(os_command()) -> string().
cmd(Command) ->
    command_result(run_command(Command, #{}), [Command]).

-spec cmd(os_command(), os_command_opts()) -> string().
cmd(Command, Options) ->
    command_result(run_command(Command, Options), [Command, Options]).

-compile({inline, [command_result/2]}).
command_result({ok, Output}, _) ->
    Output;
command_result({failed, Output, Status}, _) ->
    error({command_failed, Output, Status});
command_result({badarg, Info}, Arguments) ->
    error(badarg, Arguments, [{error_info, Info#{module => erl_kernel_errors}}]).

run_command(_, Options) when not is_map(Options) ->
    {badarg, #{cause => badopt}};
run_command(Command, Options) ->
    MaxSize = maps:get(max_size, Options, infinity),
    case script(Command) of
        error -> {badarg, #{}};
        _ when MaxSize =/= infinity, not (is_integer(MaxSize) andalso MaxSize >= 0) -> {badarg, #{cause => badopt}};
        Script -> run_script(Script, MaxSize, maps:get(exception_on_failure, Options, false))
    end.

script(Command) when is_atom(Command) ->
    script(atom_to_list(Command));
script(Command) when is_list(Command) ->
    try
        Characters = lists:flatten(Command),
        {Text, Padding} = lists:splitwith(fun(Character) -> Character > 0 end, Characters),
        true = lists:all(fun is_integer/1, Text) andalso lists:all(fun(Character) -> Character =:= 0 end, Padding),
        <<_/binary>> = unicode:characters_to_binary(Text)
    catch
        error:_ -> error
    end;
script(_) ->
    error.

run_script(Script, MaxSize, MustSucceed) ->
    try open_shell(?MODULE:type(), clause_capture:with_real_paths(Script)) of
        Port ->
            Outcome = clause_capture:collect(Port, MaxSize, infinity),
            clause_capture:close(Port),
            script_result(Outcome, MustSucceed)
    catch
        error:Reason -> {badarg, #{cause => {open_port, Reason}}}
    end.

open_shell({win32, _}, Script) ->
    Shell = string:trim(clause_parameters:command_shell(getenv("COMSPEC", "cmd")), both, "\""),
    clause_capture:open(unicode:characters_to_binary([$", Shell, "\" /c ", Script]), [stderr_to_stdout], <<>>, child);
%% The script goes to the shell's input, because any user can read a program's arguments. The shell reads all of a
%% group before it runs any of it.
open_shell({unix, _}, Script) ->
    Input = <<"{ :; ", Script/binary, "\n} </dev/null\n">>,
    clause_capture:open({shell(), ["-s", "unix:cmd"]}, [stderr_to_stdout], Input, child).

shell() ->
    case clause_parameters:command_shell("/bin/sh") of
        [$/ | _] = Path -> Path;
        Name -> find_executable(Name)
    end.

script_result({ok, #{status := Status, stdout := Bytes}}, true) when is_integer(Status), Status =/= 0 ->
    {failed, decode(Bytes), Status};
script_result({ok, #{stdout := Bytes}}, _) ->
    {ok, decode(Bytes)};
script_result({error, Reason}, _) ->
    {badarg, #{cause => {open_port, Reason}}}.

decode(Bytes) ->
    case unicode:characters_to_list(Bytes) of
        Characters when is_list(Characters) -> Characters;
        _ -> binary_to_list(Bytes)
    end.

-spec find_executable(string()) -> string() | false.
find_executable(Name) ->
    find_executable(Name, getenv("PATH", "")).

-spec find_executable(string(), string()) -> string() | false.
find_executable(Name, Path) ->
    {Family, _} = ?MODULE:type(),
    Names = program_names(Family, Name),
    case filename:pathtype(Name) of
        relative -> search(Names, string:split(Path, list_separator(Family), all));
        _ -> first_executable(Names)
    end.

list_separator(unix) -> ":";
list_separator(win32) -> ";".

program_names(unix, Name) ->
    [Name];
program_names(win32, Name) ->
    Extensions = [".exe", ".com", ".cmd", ".bat"],
    case lists:member(string:lowercase(filename:extension(Name)), Extensions) of
        true -> [Name];
        false -> [Name ++ Extension || Extension <- Extensions]
    end.

search(_, []) ->
    false;
search(Names, ["" | Directories]) ->
    %% On Windows a list often ends with its separator, which names no folder.
    search(Names, ["." || element(1, ?MODULE:type()) =:= unix] ++ Directories);
search(Names, [Directory | Directories]) ->
    case first_executable([filename:join(Directory, Name) || Name <- Names]) of
        false -> search(Names, Directories);
        File -> File
    end.

first_executable([]) ->
    false;
first_executable([File | Files]) ->
    case is_executable(File) of
        true -> File;
        false -> first_executable(Files)
    end.

is_executable(File) ->
    case file:read_file_info(File, [raw, {time, posix}]) of
        {ok, #file_info{type = regular, mode = Mode}} when is_integer(Mode) -> Mode band 8#111 =/= 0;
        _ -> false
    end.

-spec getenv() -> [env_var_name_value()].
getenv() ->
    [Name ++ "=" ++ Value || {Name, Value} <- ?MODULE:env()].

-spec getenv(env_var_name(), Default) -> env_var_value() | Default.
getenv(Name, Default) ->
    case ?MODULE:getenv(Name) of
        false -> Default;
        Value -> Value
    end.

-spec set_signal(atom(), default | handle | ignore) -> ok.
set_signal(Signal, Option) ->
    %% Looking the server up starts it, which the thread that takes the signal could not do.
    _ = Option =:= handle andalso whereis(erl_signal_server),
    ?MODULE:set_signal_action(Signal, Option).

-spec type() -> {unix | win32, atom()}.
type() -> erlang:nif_error(undefined).

-spec env() -> [{env_var_name(), env_var_value()}].
env() -> erlang:nif_error(undefined).

-spec getenv(env_var_name()) -> env_var_value() | false.
getenv(_Name) -> erlang:nif_error(undefined).

-spec putenv(env_var_name(), env_var_value()) -> true.
putenv(_Name, _Value) -> erlang:nif_error(undefined).

-spec unsetenv(env_var_name()) -> true.
unsetenv(_Name) -> erlang:nif_error(undefined).

-spec getpid() -> string().
getpid() -> erlang:nif_error(undefined).

-spec perf_counter() -> integer().
perf_counter() -> erlang:nif_error(undefined).

-spec perf_counter(erlang:time_unit()) -> integer().
perf_counter(_Unit) -> erlang:nif_error(undefined).

-spec system_time() -> integer().
system_time() -> erlang:nif_error(undefined).

-spec system_time(erlang:time_unit()) -> integer().
system_time(_Unit) -> erlang:nif_error(undefined).

-spec timestamp() -> erlang:timestamp().
timestamp() -> erlang:nif_error(undefined).

-spec set_signal_action(atom(), default | handle | ignore) -> ok.
set_signal_action(_Signal, _Option) -> erlang:nif_error(undefined).

-spec system_release() -> string().
system_release() -> erlang:nif_error(undefined).
