%% stdlib/init.erl: the first process. It runs the program's main function, has services started, and ends the VM.
%%
%% It is also the group leader of every service, whose I/O it passes on. It never waits for another process, and every
%% program runs boot/1, so this module calls as few others as it can.
-module(init).

-export([boot/1, run_main/0]).
-export([get_argument/1, get_arguments/0, get_plain_arguments/0, get_status/0, script_id/0]).
-export([stop/0, stop/1, reboot/0, restart/0, restart/1]).
-export([ensure_loaded/1, notify_when_started/1, wait_until_started/0, objfile_extension/0, archive_extension/0]).

-define(UNCAUGHT_EXCEPTION_STATUS, 127).

-type argument() :: string() | {error | incomplete, string(), binary()}.

-spec boot([]) -> no_return().
boot([]) ->
    register(init, self()),
    Output = clause_stdio:start(),
    group_leader(Output, self()),
    process_flag(trap_exit, true),
    loop(spawn_link(?MODULE, run_main, []), Output, #{}).

loop(Main, Output, Services) ->
    receive
        {io_request, _, _, _} = Request ->
            Output ! Request,
            loop(Main, Output, Services);
        {'EXIT', Main, Reason} ->
            spawn(clause_exit, main_killed, [Reason]),
            loop(none, Output, Services);
        {stop, {stop, Status}} when Main =/= stopping ->
            spawn(clause_exit, stop, [Status, Services]),
            loop(stopping, Output, Services);
        {stop, Kind} when Kind =:= stop; Kind =:= reboot ->
            stop(),
            loop(Main, Output, Services);
        {get_status, From, Tag} when is_pid(From) ->
            From ! {Tag, Main =:= stopping},
            loop(Main, Output, Services);
        Message ->
            loop(Main, Output, clause_services:handle(Message, Services))
    end.

-spec run_main() -> no_return().
run_main() ->
    Module = clause_system:main_module(),
    _ = [obey(Flag) || Flag <- script_flags()],
    try
        Module:main(decode(clause_system:arguments()))
    of
        _ -> erlang:halt(0)
    catch
        Class:Reason:Stacktrace ->
            clause_exit:report_exception(Class, Reason, Stacktrace),
            erlang:halt(?UNCAUGHT_EXCEPTION_STATUS)
    end.

obey({"-pa", Folders}) -> code:add_pathsa(Folders);
obey({"-pz", Folders}) -> code:add_pathsz(Folders);
obey({"-env", [Name, Value | _]}) -> os:putenv(Name, Value);
obey({"+pc", ["unicode" | _]}) -> clause_system:swap_setting(prints_unicode, 1);
obey(_) -> ok.

decode(Arguments) ->
    [unicode:characters_to_list(Argument, file:native_name_encoding()) || Argument <- Arguments].

%% The program's path comes first, as under escript, unless the program expects to be started by erl.
-spec get_plain_arguments() -> [argument()].
get_plain_arguments() ->
    Path = [clause_system:program_path() || clause_system:property(plain_arguments) =/= "without_path"],
    decode(Path ++ clause_system:arguments()).

-spec get_arguments() -> [{atom(), [string()]}].
get_arguments() ->
    Home = [{home, [Folder]} || Folder <- [os:getenv("HOME")], Folder =/= false],
    Flags = [{list_to_atom(Name), Values} || {[$- | Name], Values} <- script_flags(), Name =/= "env"],
    [{root, [code:root_dir()]}, {progname, ["clause-vm"]} | Home] ++ [{noshell, []} | Flags].

%% From the %%! line of an escript. Flags with a plus sign are for the emulator.
script_flags() ->
    case clause_system:property(flags) of
        [] -> [];
        Line -> group_flags(string:lexemes(Line, " \t\r"))
    end.

group_flags([]) ->
    [];
group_flags([Flag | Words]) ->
    {Values, Rest} = lists:splitwith(fun([First | _]) -> First =/= $- andalso First =/= $+ end, Words),
    [{Flag, Values} | group_flags(Rest)].

-spec get_argument(atom()) -> {ok, [[string()]]} | error.
get_argument(Flag) ->
    case [Values || {Name, Values} <- get_arguments(), Name =:= Flag] of
        [] -> error;
        Occurrences -> {ok, Occurrences}
    end.

-spec get_status() -> {started | stopping, started}.
get_status() ->
    Tag = make_ref(),
    init ! {get_status, self(), Tag},
    receive
        {Tag, true} -> {stopping, started};
        {Tag, false} -> {started, started}
    end.

-spec script_id() -> {string(), string()}.
script_id() -> {"Erlang/OTP", erlang:system_info(otp_release)}.

-spec stop() -> ok.
stop() -> stop(0).

-spec stop(non_neg_integer() | string()) -> ok.
stop(Status) ->
    case is_integer(Status) andalso Status >= 0 orelse io_lib:latin1_char_list(Status) of
        true -> init ! {stop, {stop, Status}};
        false -> error(badarg, [Status])
    end,
    ok.

%% There is no heart program to start the system again, so this only stops it, as it does on OTP without one.
-spec reboot() -> ok.
reboot() -> stop(0).

-spec restart() -> no_return().
restart() -> error(notsup, []).

-spec restart([{mode, embedded | interactive}]) -> no_return().
restart(Options) -> error(notsup, [Options]).

-spec ensure_loaded(module()) -> {module, module()} | {error, atom()}.
ensure_loaded(Module) -> code:ensure_loaded(Module).

%% Services start when they are needed, so there is never a boot to wait for.
-spec notify_when_started(pid()) -> started.
notify_when_started(_Pid) -> started.

-spec wait_until_started() -> ok.
wait_until_started() -> ok.

-spec objfile_extension() -> string().
objfile_extension() -> ".beam".

-spec archive_extension() -> string().
archive_extension() -> ".ez".
