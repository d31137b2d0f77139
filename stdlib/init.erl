%% stdlib/init.erl: the first process. It has the program run and services started, and knows how far the boot has come.
%%
%% It is also the group leader of every service, whose I/O it passes on. It never waits for another process, and every
%% program runs boot/1, so this module calls as few others as it can.
-module(init).

-export([boot/1, run_main/0, runs_script/0, note/2, noted/2]).
-export([get_argument/1, get_arguments/0, get_plain_arguments/0, get_status/0, script_id/0, script_name/0]).
-export([stop/0, stop/1, reboot/0, restart/0, restart/1, make_permanent/2, get_configfd/1, set_configfd/2]).
-export([ensure_loaded/1, notify_when_started/1, wait_until_started/0]).
-export([objfile_extension/0, archive_extension/0, code_path_choice/0]).

-define(UNCAUGHT_EXCEPTION_STATUS, 127).

-record(state, {
    %% The process that calls main/1, or that boots erl.
    main :: pid() | none,
    output :: pid(),
    services = #{} :: clause_services:state(),
    status :: starting | started | stopping,
    %% Who waits for the boot to end.
    subscribers = [] :: [pid()],
    notes = #{} :: #{term() => term()}
}).

%% The argument says whether there is more to do than to call main/1.
-spec boot([] | with_flags) -> no_return().
boot(Work) ->
    register(init, self()),
    Output = clause_stdio:start(),
    group_leader(Output, self()),
    process_flag(trap_exit, true),
    case Work of
        [] -> loop(#state{main = spawn_link(?MODULE, run_main, []), output = Output, status = started});
        with_flags -> loop(#state{main = clause_boot:start_link(), output = Output, status = starting})
    end.

loop(State) ->
    receive
        Message -> loop(handle_or_halt(Message, State))
    end.

%% Whoever has asked for a service or for the end would wait for ever.
handle_or_halt(Message, State) ->
    try
        handle(Message, State)
    catch
        error:system_limit -> erlang:halt("clause-vm: the table of processes is full", [{flush, false}])
    end.

handle({io_request, _, _, _} = Request, #state{output = Output} = State) ->
    Output ! Request,
    State;
handle({'EXIT', Main, Reason}, #state{main = Main, status = Status} = State) when Status =/= stopping ->
    _ = Status =:= starting andalso Reason =:= normal orelse spawn(clause_exit, main_killed, [Reason]),
    handle(booted, State#state{main = none});
handle(booted, #state{status = starting} = State) ->
    notify_subscribers(State#state{status = started});
handle({stop, How}, #state{status = Status, services = Services, notes = Notes} = State) when Status =/= stopping ->
    spawn(clause_stop, run, [How, Services, Notes]),
    State#state{status = stopping};
handle({note, progress, started}, #state{notes = Notes} = State) ->
    %% This comes before any -s or -eval, which may never return.
    notify_subscribers(State#state{notes = Notes#{progress => started}});
handle({note, Key, Value}, #state{notes = Notes} = State) ->
    State#state{notes = Notes#{Key => Value}};
handle({ask, {Pid, Tag}, Question}, State) when is_pid(Pid) ->
    {Answer, Next} = answer(Question, State),
    Pid ! {Tag, Answer},
    Next;
handle(Message, #state{services = Services} = State) ->
    State#state{services = clause_services:handle(Message, Services)}.

notify_subscribers(#state{subscribers = Subscribers} = State) ->
    _ = [Pid ! {init, started} || Pid <- Subscribers],
    State#state{subscribers = []}.

answer(status, #state{status = Status} = State) ->
    {Status, State};
answer({noted, Key, Default}, #state{notes = Notes} = State) ->
    {maps:get(Key, Notes, Default), State};
answer({subscribe, Pid}, #state{status = starting, subscribers = Subscribers, notes = #{progress := Progress}} = State)
  when Progress =/= started ->
    {ok, State#state{subscribers = [Pid | Subscribers]}};
answer({subscribe, _Pid}, State) ->
    {started, State}.

ask(Question) ->
    Tag = make_ref(),
    init ! {ask, {self(), Tag}, Question},
    receive
        {Tag, Answer} -> Answer
    end.

%% What the boot has found out, and what a restart must keep.
-spec note(term(), term()) -> ok.
note(Key, Value) ->
    init ! {note, Key, Value},
    ok.

-spec noted(term(), term()) -> term().
noted(Key, Default) -> ask({noted, Key, Default}).

%%% Scripts and packed programs

-spec runs_script() -> boolean().
runs_script() -> clause_flags:runs_main().

-spec run_main() -> no_return().
run_main() ->
    Module = clause_system:main_module(),
    Encoding = file:native_name_encoding(),
    try
        Module:main([unicode:characters_to_list(Argument, Encoding) || Argument <- clause_system:arguments()])
    of
        _ -> erlang:halt(0)
    catch
        Class:Reason:Stacktrace ->
            clause_exit:report_exception(Class, Reason, Stacktrace),
            erlang:halt(?UNCAUGHT_EXCEPTION_STATUS)
    end.

%%% The command line

-spec get_plain_arguments() -> [clause_flags:argument()].
get_plain_arguments() -> clause_flags:plain_arguments().

-spec get_arguments() -> [{atom(), [string()]}].
get_arguments() -> clause_flags:all().

-spec get_argument(atom()) -> {ok, [[string()]]} | error.
get_argument(Flag) ->
    case clause_flags:occurrences(Flag) of
        [] -> error;
        Occurrences -> {ok, Occurrences}
    end.

-spec code_path_choice() -> relaxed | strict.
code_path_choice() ->
    case get_argument(code_path_choice) of
        {ok, [["relaxed"]]} -> relaxed;
        _ -> strict
    end.

%% A descriptor can be read only once, so what it held is kept for a restart.
-spec get_configfd(non_neg_integer()) -> term().
get_configfd(Descriptor) -> clause_parameters:read_descriptor(Descriptor).

-spec set_configfd(non_neg_integer(), term()) -> ok.
set_configfd(Descriptor, Configuration) -> note({configfd, Descriptor}, Configuration).

%%% The boot

-spec get_status() -> {starting | started | stopping, term()}.
get_status() -> {ask(status), noted(progress, started)}.

-spec script_id() -> term().
script_id() -> noted(script_id, {"Erlang/OTP", erlang:system_info(otp_release)}).

-spec script_name() -> string().
script_name() -> noted(script_name, code:root_dir() ++ "/bin/no_dot_erlang.boot").

-spec notify_when_started(pid()) -> ok | started.
notify_when_started(Pid) when is_pid(Pid) -> ask({subscribe, Pid}).

-spec wait_until_started() -> ok.
wait_until_started() ->
    receive
        {init, started} -> ok
    end.

-spec ensure_loaded(module()) -> {module, module()} | {error, atom()}.
ensure_loaded(Module) -> code:ensure_loaded(Module).

-spec objfile_extension() -> string().
objfile_extension() -> ".beam".

-spec archive_extension() -> string().
archive_extension() -> ".ez".

%%% Stopping

-spec stop() -> ok.
stop() -> stop(0).

-spec stop(non_neg_integer() | string()) -> ok.
stop(Status) ->
    case is_integer(Status) andalso Status >= 0 orelse io_lib:latin1_char_list(Status) of
        true -> stop_by({stop, Status});
        false -> error(badarg, [Status])
    end.

%% Without the flag -heart nothing starts the system again, so this only stops it.
-spec reboot() -> ok.
reboot() -> stop_by(reboot).

-spec restart() -> ok.
restart() -> stop_by(restart).

-spec restart([{mode, embedded | interactive}]) -> ok.
restart([]) -> restart();
restart([{mode, Mode}]) when Mode =:= embedded; Mode =:= interactive -> stop_by({restart, Mode});
restart(Options) -> error(badarg, [Options]).

stop_by(How) ->
    init ! {stop, How},
    ok.

%% For release_handler: the files that a restart is to boot from. `false` leaves one as it is.
-spec make_permanent(file:filename() | false, file:filename() | false) -> ok | {error, badarg}.
make_permanent(Boot, Config) ->
    Changes = [{Flag, File} || {Flag, File} <- [{boot, Boot}, {config, Config}], File =/= false],
    case lists:all(fun({_, File}) -> io_lib:char_list(File) end, Changes) of
        true -> lists:foreach(fun({Flag, File}) -> note({flag, Flag}, File) end, Changes);
        false -> {error, badarg}
    end.
