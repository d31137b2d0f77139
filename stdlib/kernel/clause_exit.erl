%% stdlib/kernel/clause_exit.erl: the ways of ending that take more than a halt: reports, flushing logger, and signals.
%% None of this runs in the init process.
-module(clause_exit).

-export([report_exception/3, main_killed/1, fatal/2, flush_logger/0, signalled/1]).
%% Builtins.
-export([run_as_service/0, is_service/0, begin_stop/1, is_stopping_for_signal/0, was_asked_for/1, list_processes/0]).

%% A handler that is stuck, or is itself the caller of halt, must not keep the VM alive.
-define(FLUSH_MILLISECONDS, 5000).
%% Nobody is there to send a second signal to a program whose reader has gone.
-define(CLOSED_PIPE_MILLISECONDS, 5000).
-define(REPORT_DEPTH, 50).

-spec report_exception(error | exit | throw, term(), erlang:stacktrace()) -> ok.
report_exception(Class, Reason, Stacktrace) ->
    %% A program whose applications are stopped under it may well fail. Its halt would cut their stop short.
    ?MODULE:is_stopping_for_signal() andalso receive after infinity -> ok end,
    case clause_without_otp:has_otp() of
        true -> explain_exception(Class, Reason, Stacktrace);
        false -> clause_without_otp:report("uncaught exception", {Class, Reason, Stacktrace})
    end.

explain_exception(Class, Reason, Stacktrace) ->
    Name = filename:basename(program_path()),
    Options = #{
        stack_trim_fun => fun(Module, _Function, _Arity) -> Module =:= init end,
        format_fun => fun(Term, Column) -> io_lib:format("~.*tP", [Column, Term, ?REPORT_DEPTH]) end
    },
    try erl_error:format_exception(Class, Reason, Stacktrace, Options) of
        Text -> report("~ts: ~ts~n", [Name, string:trim(Text)])
    catch
        %% The program can raise any stack trace, or name a module for it that fails.
        _:_ -> report("~ts: exception ~w: ~tP~n", [Name, Class, Reason, ?REPORT_DEPTH])
    end.

program_path() ->
    case unicode:characters_to_list(clause_system:program_path()) of
        {_, Decoded, _} -> Decoded;
        Path -> Path
    end.

report(Format, Arguments) ->
    try
        io:put_chars(standard_error, io_lib:format(Format, Arguments))
    catch
        %% Standard error is closed; the status still tells.
        error:_ -> ok
    end.

-spec main_killed(term()) -> no_return().
main_killed(Reason) ->
    fatal("the main process was ended by an exit signal", Reason).

-spec fatal(string(), term()) -> no_return().
fatal(What, Reason) ->
    clause_without_otp:has_otp() orelse clause_without_otp:fatal(What, Reason),
    erlang:halt(lists:flatten(io_lib:format("clause-vm: ~s: ~0tP", [What, Reason, ?REPORT_DEPTH]))).

%% The whole life of a process that the VM makes for a closed pipe, or for a signal whose server has yet to start.
-spec signalled(atom()) -> ok.
signalled(sigpipe) ->
    ?MODULE:begin_stop(sigpipe),
    init:stop(),
    receive
    after ?CLOSED_PIPE_MILLISECONDS -> erlang:halt()
    end;
signalled(Signal) ->
    gen_event:notify(erl_signal_server, Signal).

%% Returns once what has been logged so far is written. It does not start logger, but waits if that is under way.
-spec flush_logger() -> ok.
flush_logger() ->
    try spawn_monitor(fun sync_handlers/0) of
        {Pid, Monitor} ->
            receive
                {'DOWN', Monitor, process, Pid, _} -> ok
            after ?FLUSH_MILLISECONDS -> ok
            end
    catch
        %% A full process table must not keep the VM from ending.
        error:system_limit -> ok
    end.

sync_handlers() ->
    try
        %% The reports of crashed processes pass through these.
        _ = [sys:get_state(Name) || Name <- [logger, logger_proxy]],
        [
            Module:filesync(Id)
         || #{id := Id, module := Module} <- logger:get_handler_config(),
            Module =:= logger_std_h orelse Module =:= logger_disk_log_h
        ]
    catch
        %% The program has taken logger down, so nothing is left to flush.
        _:_ -> ok
    end.

%%% Builtins

%% For erl and releases: from now on SIGTERM is logged, and ends the VM with status 0 instead of by the signal.
-spec run_as_service() -> ok.
run_as_service() -> erlang:nif_error(undefined).

-spec is_service() -> boolean().
is_service() -> erlang:nif_error(undefined).

%% Says why the applications are about to stop. That decides the status, and a further SIGTERM does not wait for them.
-spec begin_stop(sigterm | sigpipe) -> ok.
begin_stop(_Signal) -> erlang:nif_error(undefined).

-spec is_stopping_for_signal() -> boolean().
is_stopping_for_signal() -> erlang:nif_error(undefined).

%% Whether the program has called os:set_signal(Signal, handle).
-spec was_asked_for(atom()) -> boolean().
was_asked_for(_Signal) -> erlang:nif_error(undefined).

%% As SIGQUIT does, on standard error.
-spec list_processes() -> ok.
list_processes() -> erlang:nif_error(undefined).
