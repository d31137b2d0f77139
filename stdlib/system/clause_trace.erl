%% stdlib/system/clause_trace.erl: the system flags of tracing. Most are builtins, in vm/trace.
-module(clause_trace).

-export([load_then/4]).
-export([setting/1, swap_setting/2, switch_accounting/1, microstates/0]).
-export([swap_blocking/2, blocking_state/0, blockers/1]).

%% Makes a call again once the tracer module that it names is loaded.
-spec load_then(module(), module(), atom(), list()) -> term().
load_then(Tracer, Module, Function, Arguments) ->
    case code:ensure_loaded(Tracer) of
        {module, _} -> apply(Module, Function, Arguments);
        {error, _} -> error(undef)
    end.

%% Gives whether microstate accounting was on.
-spec switch_accounting(boolean() | reset) -> boolean().
switch_accounting(_How) -> erlang:nif_error(undefined).

%% For each thread, in the order of scheduler_wall_time_all.
-spec microstates() -> [#{atom() => non_neg_integer()}].
microstates() -> erlang:nif_error(undefined).

-spec setting(sequential_tracer | trace_control_word) -> term().
setting(_Flag) -> erlang:nif_error(undefined).

-spec swap_setting(sequential_tracer | reset_seq_trace | trace_control_word, term()) ->
    {ok, Old :: term()} | error.
swap_setting(_Flag, _Value) -> erlang:nif_error(undefined).

%% Adds or removes one of the caller's blocks of multi_scheduling, and gives the new state.
-spec swap_blocking(boolean(), boolean()) -> enabled | blocked | blocked_normal.
swap_blocking(_Blocks, _IsNormal) -> erlang:nif_error(undefined).

-spec blocking_state() -> enabled | blocked | blocked_normal.
blocking_state() -> erlang:nif_error(undefined).

%% A pid for each block.
-spec blockers(boolean()) -> [pid()].
blockers(_IsNormal) -> erlang:nif_error(undefined).
