%% stdlib/system/clause_trace.erl: the system flags of tracing. These are builtins, in vm/trace.
-module(clause_trace).

-export([setting/1, swap_setting/2]).

-spec setting(sequential_tracer | trace_control_word) -> term().
setting(_Flag) -> erlang:nif_error(undefined).

-spec swap_setting(sequential_tracer | reset_seq_trace | trace_control_word, term()) ->
    {ok, Old :: term()} | error | notsup.
swap_setting(_Flag, _Value) -> erlang:nif_error(undefined).
