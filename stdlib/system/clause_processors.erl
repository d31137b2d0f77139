%% stdlib/system/clause_processors.erl: the topology that is in use, and the order in which schedulers are bound to its
%% logical processors: the flags +sbt, +stbt, +sct and +ssrct, and their like in system_flag/2 and system_info/1.
-module(clause_processors).

-export([apply_flags/3, topology/1, set_topology/1, bind_type/0, set_bind_type/1]).
-export([choices/0, choose/2, bindings/0, allowed/0, recount/0]).

%% `may_detect` is false after +ssrct, and after +sct as on OTP.
-record(choices, {
    bind_type = unbound :: atom(),
    defined = [] :: clause_topology:topology(),
    may_detect = true :: boolean()
}).

%% Each has its name in the flags, and the levels from the one that is filled last to the one that is filled first.
%% `inner_node` is a node that lies inside a processor.
bind_types() ->
    [
        {unbound, u, []},
        {no_spread, ns, [node, processor, inner_node, core, thread]},
        {thread_spread, ts, [thread, node, processor, inner_node, core]},
        {processor_spread, ps, [thread, inner_node, core, node, processor]},
        {spread, s, [thread, core, processor, inner_node, node]},
        {no_node_thread_spread, nnts, [node, inner_node, thread, processor, core]},
        {no_node_processor_spread, nnps, [node, inner_node, thread, core, processor]},
        {thread_no_node_processor_spread, tnnps, [thread, node, inner_node, core, processor]}
    ].

%% Where no thread can be bound, the flags for that have no effect.
-spec apply_flags(Binding :: atom(), Topology :: string() | undefined, MayDetect :: boolean()) -> ok.
apply_flags(db, Text, MayDetect) ->
    apply_flags(tnnps, Text, MayDetect);
apply_flags(Binding, Text, MayDetect) ->
    Choices =
        case Text =/= undefined andalso clause_topology:parse(Text) of
            false -> #choices{may_detect = MayDetect};
            {ok, Topology} -> #choices{defined = Topology, may_detect = false};
            error -> erlang:halt("clause-vm: +sct needs a topology in which each processor has a place of its own")
        end,
    case ?MODULE:allowed() =/= [] andalso lists:keyfind(Binding, 2, bind_types()) of
        {Type, _, _} -> apply_choices(Choices#choices{bind_type = Type});
        false -> apply_choices(Choices)
    end.

-spec topology(defined | detected | used) -> erlang:cpu_topology().
topology(Kind) -> clause_topology:to_tree(topology(Kind, current())).

topology(defined, #choices{defined = Defined}) -> Defined;
topology(detected, #choices{may_detect = false}) -> [];
topology(detected, _) -> clause_topology:detect();
topology(used, #choices{defined = []} = Choices) -> topology(detected, Choices);
topology(used, Choices) -> topology(defined, Choices).

-spec set_topology(term()) -> {ok, Old :: erlang:cpu_topology()} | error.
set_topology(Tree) ->
    Old = topology(used),
    case clause_topology:from_tree(Tree) of
        {ok, Topology} ->
            apply_choices((current())#choices{defined = Topology}),
            {ok, Old};
        error ->
            error
    end.

-spec bind_type() -> atom().
bind_type() -> (current())#choices.bind_type.

-spec set_bind_type(term()) -> {ok, Old :: atom()} | error | notsup.
set_bind_type(default_bind) ->
    set_bind_type(thread_no_node_processor_spread);
set_bind_type(Type) ->
    #choices{bind_type = Old} = Choices = current(),
    IsPossible = Type =:= unbound orelse (?MODULE:allowed() =/= [] andalso topology(used, Choices) =/= []),
    case lists:keymember(Type, 1, bind_types()) of
        true when IsPossible ->
            apply_choices(Choices#choices{bind_type = Type}),
            {ok, Old};
        true ->
            notsup;
        false ->
            error
    end.

current() ->
    case ?MODULE:choices() of
        #choices{} = Choices -> Choices;
        _ -> #choices{}
    end.

apply_choices(#choices{bind_type = unbound} = Choices) ->
    ?MODULE:choose(Choices, []);
apply_choices(#choices{bind_type = Type} = Choices) ->
    {_, _, Levels} = lists:keyfind(Type, 1, bind_types()),
    Allowed = ?MODULE:allowed(),
    Usable = [Entry || {_, Logical} = Entry <- topology(used, Choices), lists:member(Logical, Allowed)],
    Keyed = [{[maps:get(Level, Ranks, 0) || Level <- Levels], Logical} || {Ranks, Logical} <- rank(Usable, #{})],
    ?MODULE:choose(Choices, [Logical || {_, Logical} <- lists:sort(Keyed)]).

%% Ids may have gaps, or go on from one group to the next. So each is replaced by its position within its group.
rank([{[], Logical} | _], Ranks) ->
    [{Ranks, Logical}];
rank(Topology, Ranks) ->
    [
        Ranked
     || {Rank, {Level, _} = Group} <- lists:enumerate(lists:usort([First || {[First | _], _} <- Topology])),
        Inside <- [[{Place, Logical} || {[First | Place], Logical} <- Topology, First =:= Group]],
        Ranked <- rank(Inside, Ranks#{level_name(Level, Ranks) => Rank - 1})
    ].

level_name(node, #{processor := _}) -> inner_node;
level_name(Level, _Ranks) -> Level.

%%% Builtins

-spec choices() -> term().
choices() -> erlang:nif_error(undefined).

%% Stores the term, and binds the first schedulers to these processors. The others are left unbound.
-spec choose(term(), [non_neg_integer()]) -> ok.
choose(_Choices, _Processors) -> erlang:nif_error(undefined).

-spec bindings() -> tuple().
bindings() -> erlang:nif_error(undefined).

%% Gives [] where no thread can be bound.
-spec allowed() -> [non_neg_integer()].
allowed() -> erlang:nif_error(undefined).

%% Asks the system again how many processors the VM may use.
-spec recount() -> changed | unchanged.
recount() -> erlang:nif_error(undefined).
