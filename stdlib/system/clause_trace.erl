%% stdlib/system/clause_trace.erl: the system flags of tracing. These are builtins, in vm/trace.
-module(clause_trace).

-export([setting/1, swap_setting/2]).
-export([swap_blocking/2, blocking_state/0, blockers/1]).

-spec setting(sequential_tracer | trace_control_word) -> term().
setting(_Flag) -> erlang:nif_error(undefined).

-spec swap_setting(sequential_tracer | reset_seq_trace | trace_control_word, term()) ->
    {ok, Old :: term()} | error | notsup.
swap_setting(_Flag, _Value) -> erlang:nif_error(undefined).

%% Adds or removes one of the caller's blocks of multi_scheduling, and gives the new state.
-spec swap_blocking(boolean(), boolean()) -> enabled | blocked | blocked_normal.
swap_blocking(_Blocks, _IsNormal) -> erlang:nif_error(undefined).

-spec blocking_state() -> enabled | blocked | blocked_normal.
blocking_state() -> erlang:nif_error(undefined).

%% A pid for each block.
-spec blockers(boolean()) -> [pid()].
blockers(_IsNormal) -> erlang:nif_error(undefined).
