%% stdlib/shared/persistent_term.erl: declares the builtins of vm/builtins/persistent_terms.cpp.
-module(persistent_term).

-export([get/0, get/1, get/2, put/2, put_new/2, erase/1, info/0]).
-export_type([key/0, value/0]).

-type key() :: term().
-type value() :: term().

-spec get() -> [{key(), value()}].
get() ->
    erlang:nif_error(undefined).

-spec get(Key :: key()) -> value().
get(_Key) ->
    erlang:nif_error(undefined).

-spec get(Key :: key(), Default :: value()) -> value().
get(_Key, _Default) ->
    erlang:nif_error(undefined).

-spec put(Key :: key(), Value :: value()) -> ok.
put(_Key, _Value) ->
    erlang:nif_error(undefined).

-spec put_new(Key :: key(), Value :: value()) -> ok.
put_new(_Key, _Value) ->
    erlang:nif_error(undefined).

-spec erase(Key :: key()) -> boolean().
erase(_Key) ->
    erlang:nif_error(undefined).

-spec info() -> #{count := non_neg_integer(), memory := non_neg_integer()}.
info() ->
    erlang:nif_error(undefined).
