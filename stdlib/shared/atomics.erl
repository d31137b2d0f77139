%% stdlib/shared/atomics.erl: declares the builtins of vm/builtins/atomics.cpp for arrays of atomic integers.
-module(atomics).

-export([new/2, get/2, put/3, add/3, add_get/3, sub/3, sub_get/3, exchange/3, compare_exchange/4, info/1]).
-export_type([atomics_ref/0]).

-opaque atomics_ref() :: reference().

-spec new(Size :: pos_integer(), Options :: [{signed, boolean()}]) -> atomics_ref().
new(_Size, _Options) ->
    erlang:nif_error(undefined).

-spec get(Array :: atomics_ref(), Index :: pos_integer()) -> integer().
get(_Array, _Index) ->
    erlang:nif_error(undefined).

-spec put(Array :: atomics_ref(), Index :: pos_integer(), Value :: integer()) -> ok.
put(_Array, _Index, _Value) ->
    erlang:nif_error(undefined).

-spec add(Array :: atomics_ref(), Index :: pos_integer(), Amount :: integer()) -> ok.
add(_Array, _Index, _Amount) ->
    erlang:nif_error(undefined).

-spec add_get(Array :: atomics_ref(), Index :: pos_integer(), Amount :: integer()) -> integer().
add_get(_Array, _Index, _Amount) ->
    erlang:nif_error(undefined).

-spec sub(Array :: atomics_ref(), Index :: pos_integer(), Amount :: integer()) -> ok.
sub(_Array, _Index, _Amount) ->
    erlang:nif_error(undefined).

-spec sub_get(Array :: atomics_ref(), Index :: pos_integer(), Amount :: integer()) -> integer().
sub_get(_Array, _Index, _Amount) ->
    erlang:nif_error(undefined).

-spec exchange(Array :: atomics_ref(), Index :: pos_integer(), Value :: integer()) -> integer().
exchange(_Array, _Index, _Value) ->
    erlang:nif_error(undefined).

-spec compare_exchange(Array :: atomics_ref(), Index :: pos_integer(), Expected :: integer(), Value :: integer()) ->
    ok | integer().
compare_exchange(_Array, _Index, _Expected, _Value) ->
    erlang:nif_error(undefined).

-spec info(Array :: atomics_ref()) ->
    #{size := pos_integer(), min := integer(), max := integer(), memory := pos_integer()}.
info(_Array) ->
    erlang:nif_error(undefined).
