%% stdlib/kernel/clause_exit.erl: the ways of ending that take more than a halt: reports, flushing logger, and the
%% orderly stop of applications. None of this runs in the init process.
-module(clause_exit).

-export([report_exception/3, main_killed/1, fatal/2, stop/2, flush_logger/0]).

%% A handler that is stuck, or is itself the caller of halt, must not keep the VM alive.
-define(FLUSH_MILLISECONDS, 5000).
-define(REPORT_DEPTH, 50).

-spec report_exception(error | exit | throw, term(), erlang:stacktrace()) -> ok.
report_exception(Class, Reason, Stacktrace) ->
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

%% Applications stop in the reverse of the order they started in, and kernel last.
-spec stop(non_neg_integer() | string(), clause_services:state()) -> no_return().
stop(Status, Services) ->
    clause_services:is_started(kernel) andalso
        begin
            flush_logger(),
            clause_services:stop_applications(Services)
        end,
    erlang:halt(Status).

%% Returns once what has been logged so far is written. It does not start logger, but waits if that is under way.
-spec flush_logger() -> ok.
flush_logger() ->
    {Pid, Monitor} = spawn_monitor(fun sync_handlers/0),
    receive
        {'DOWN', Monitor, process, Pid, _} -> ok
    after ?FLUSH_MILLISECONDS -> ok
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
