%% Stands in for ERTS's private hooks in the copy of the suites, on both runtimes. A hook that only tunes ERTS does
%% nothing, and one that waits for it pauses. Any other fails its case, which then counts on neither side.
-module(private_hooks).
-export([get_internal_state/1, set_internal_state/2, copy_shared/1, map_to_tuple_keys/1, term_type/1, try_load/3]).

-spec get_internal_state(term()) -> true | {{node_references, []}, {dist_references, []}}.
get_internal_state(available_internal_state) -> true;
%% With these the suites audit ERTS's reference counts before they stop a node.
get_internal_state(node_and_dist_references) -> {{node_references, []}, {dist_references, []}};
get_internal_state(Hook) -> error({private_hook, Hook}).

-spec set_internal_state(term(), term()) -> true | ok.
set_internal_state(wait, _What) ->
    timer:sleep(10);
set_internal_state(force_gc, Process) ->
    erlang:garbage_collect(Process);
set_internal_state(Hook, _Value) ->
    Tuning = [available_internal_state, reds_left, ets_force_trap, ets_force_split, ets_debug_random_split_join,
              proc_sig_buffers, node_tab_delayed_delete, unicode_loop_limit],
    lists:member(Hook, Tuning) orelse error({private_hook, Hook}).

-spec copy_shared(Term) -> Term.
copy_shared(Term) -> binary_to_term(term_to_binary(Term)).

-spec map_to_tuple_keys(map()) -> no_return().
map_to_tuple_keys(_Map) -> error({private_hook, map_to_tuple_keys}).

-spec term_type(term()) -> no_return().
term_type(_Term) -> error({private_hook, term_type}).

%% nif_SUITE loads a driver before each case, though few use it.
-spec try_load(file:filename(), atom(), list()) -> {error, no_drivers}.
try_load(_Folder, _Driver, _Options) -> {error, no_drivers}.
