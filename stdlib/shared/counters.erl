%% stdlib/shared/counters.erl: declares the builtins of vm/builtins/atomics.cpp for arrays of counters.
-module(counters).

-export([new/2, get/2, put/3, add/3, sub/3, info/1]).
-export_type([counters_ref/0]).

-opaque counters_ref() :: {atomics | write_concurrency, reference()}.

-spec new(Size :: pos_integer(), Options :: [atomics | write_concurrency]) -> counters_ref().
new(_Size, _Options) ->
    erlang:nif_error(undefined).

-spec get(Array :: counters_ref(), Index :: pos_integer()) -> integer().
get(_Array, _Index) ->
    erlang:nif_error(undefined).

-spec put(Array :: counters_ref(), Index :: pos_integer(), Value :: integer()) -> ok.
put(_Array, _Index, _Value) ->
    erlang:nif_error(undefined).

-spec add(Array :: counters_ref(), Index :: pos_integer(), Amount :: integer()) -> ok.
add(_Array, _Index, _Amount) ->
    erlang:nif_error(undefined).

-spec sub(Array :: counters_ref(), Index :: pos_integer(), Amount :: integer()) -> ok.
sub(_Array, _Index, _Amount) ->
    erlang:nif_error(undefined).

-spec info(Array :: counters_ref()) -> #{size := pos_integer(), memory := pos_integer(), min | max => integer()}.
info(_Array) ->
    erlang:nif_error(undefined).
