%% stdlib/clause_process.erl: the parts of the process builtins that are better written in Erlang.
-module(clause_process).

-export([log/1, await_reports/0, pending_reports/0, report_sent/0]).
-export([get_default/1, set_default/2]).
-export([spawn_remotely/5, display_backtrace/1]).

%% How long the VM's end waits for logger to start and take the last reports.
-define(AWAIT_MILLISECONDS, 5000).

%% The whole life of a process that the VM makes when it has something to report and logger is not running yet.
-spec log(tuple()) -> ok.
log({log, _Level, _Format, Arguments, _Metadata} = Event) ->
    case clause_without_otp:has_otp() of
        true ->
            _ = clause_services:ensure(kernel),
            {logger, node()} ! Event;
        false ->
            clause_without_otp:report("error in a process", Arguments)
    end,
    ?MODULE:report_sent().

-spec await_reports() -> ok.
await_reports() -> await_reports(?AWAIT_MILLISECONDS).

await_reports(Milliseconds) ->
    case Milliseconds > 0 andalso ?MODULE:pending_reports() > 0 of
        true ->
            receive
            after 1 -> await_reports(Milliseconds - 1)
            end;
        false ->
            ok
    end.

-spec pending_reports() -> non_neg_integer().
pending_reports() -> erlang:nif_error(undefined).

-spec report_sent() -> ok.
report_sent() -> erlang:nif_error(undefined).

%% The value of a process flag that new processes start with.
-spec get_default(atom()) -> term().
get_default(_Flag) -> erlang:nif_error(undefined).

-spec set_default(atom(), term()) -> {ok, Old :: term()} | error.
set_default(_Flag, _Value) -> erlang:nif_error(undefined).

-spec spawn_remotely(node(), module(), atom(), list(), list()) -> pid() | {pid(), reference()}.
spawn_remotely(Node, Module, Function, Arguments, Options) ->
    Request = erlang:spawn_request(Node, Module, Function, Arguments, Options),
    receive
        {spawn_reply, Request, ok, Pid} ->
            case lists:member(monitor, Options) orelse lists:keymember(monitor, 1, Options) of
                true -> {Pid, Request};
                false -> Pid
            end;
        {spawn_reply, Request, error, noconnection} ->
            spawn_stand_in(Node, Module, Function, Arguments, Options);
        {spawn_reply, Request, error, badopt} ->
            error(badarg, [Node, Module, Function, Arguments, Options]);
        {spawn_reply, Request, error, Reason} ->
            error(Reason, [Node, Module, Function, Arguments, Options])
    end.

%% As in OTP, a local process stands in for one that could not start, so that a link or a monitor hears of it.
spawn_stand_in(Node, Module, Function, Arguments, Options) ->
    Format = "** Can not start ~w:~w,~w (~w) on ~w **~n",
    error_logger:warning_msg(Format, [Module, Function, Arguments, Options, Node]),
    spawn_opt(erlang, exit, [noconnection], Options).

-spec display_backtrace(pid()) -> true.
display_backtrace(Pid) ->
    case process_info(Pid, backtrace) of
        {backtrace, Text} -> io:put_chars(standard_error, Text);
        undefined -> error(badarg, [Pid, backtrace])
    end,
    true.
