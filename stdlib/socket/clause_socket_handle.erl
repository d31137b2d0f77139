%% stdlib/socket/clause_socket_handle.erl: the builtins under prim_socket, which vm/socket/handle_builtins.cpp describes.
-module(clause_socket_handle).

-compile({no_auto_import, [register/2]}).

-export([open/4, adopt/1, close/1, bind/2, listen/2, shut_down/3, start_connect/3, finish_connect/1, accept/2]).
-export([send/6, receive_data/5, receive_message/5, await/3, hold_turn/2, cancel/2, name/2, set_option/4]).
-export([get_option/4, split_controls/1, get_setting/3, put_setting/3, identify/1, set_owner/2, register/2]).
-export([describe/2]).

-export_type([handle/0, control/0]).

-type status() :: ok | {error, atom()}.
-type result(Value) :: {ok, Value} | {error, atom()}.
-type attempt(Value) :: result(Value) | select | timeout | {select | timeout, Value}.
-type handle() :: reference() | zero.
-type control() :: {Level :: integer(), Type :: integer(), binary()}.

-spec open(Domain :: integer(), Type :: integer(), Protocol :: integer(), Namespace :: binary()) -> result(reference()).
open(_Domain, _Type, _Protocol, _Namespace) -> erlang:nif_error(undefined).

-spec adopt(Descriptor :: integer()) -> result(reference()).
adopt(_Descriptor) -> erlang:nif_error(undefined).

-spec close(reference()) -> status().
close(_Socket) -> erlang:nif_error(undefined).

-spec bind(reference(), binary()) -> status().
bind(_Socket, _Address) -> erlang:nif_error(undefined).

-spec listen(reference(), integer()) -> status().
listen(_Socket, _Backlog) -> erlang:nif_error(undefined).

-spec shut_down(reference(), Reading :: boolean(), Writing :: boolean()) -> status().
shut_down(_Socket, _Reading, _Writing) -> erlang:nif_error(undefined).

-spec start_connect(reference(), binary(), reference()) -> status() | select.
start_connect(_Socket, _Address, _Handle) -> erlang:nif_error(undefined).

-spec finish_connect(reference()) -> status() | not_connecting.
finish_connect(_Socket) -> erlang:nif_error(undefined).

-spec accept(reference(), handle()) -> attempt(result(reference())).
accept(_Socket, _Handle) -> erlang:nif_error(undefined).

-spec send(reference(), iodata(), binary(), [control()], Flags :: integer(), handle()) -> attempt(non_neg_integer()).
send(_Socket, _Data, _Address, _Controls, _Flags, _Handle) -> erlang:nif_error(undefined).

-spec receive_data(reference(), non_neg_integer(), Whole :: boolean(), Flags :: integer(), handle()) ->
    attempt(binary()).
receive_data(_Socket, _Size, _Whole, _Flags, _Handle) -> erlang:nif_error(undefined).

-spec receive_message(reference(), non_neg_integer(), non_neg_integer(), Flags :: integer(), handle()) ->
    attempt({binary(), Sender :: binary(), [control()], Flags :: integer()}).
receive_message(_Socket, _Size, _ControlSize, _Flags, _Handle) -> erlang:nif_error(undefined).

-spec await(reference(), Writing :: boolean(), reference()) -> select | {error, closed}.
await(_Socket, _Writing, _Handle) -> erlang:nif_error(undefined).

%% While the caller holds its turn, no other process's data comes between its sends.
-spec hold_turn(reference(), boolean()) -> ok | {error, closed}.
hold_turn(_Socket, _Holds) -> erlang:nif_error(undefined).

-spec cancel(reference(), term()) -> ok | select_sent | not_found | {error, closed}.
cancel(_Socket, _Handle) -> erlang:nif_error(undefined).

-spec name(reference(), OfPeer :: boolean()) -> result(binary()).
name(_Socket, _OfPeer) -> erlang:nif_error(undefined).

-spec set_option(reference(), integer(), integer(), binary()) -> status().
set_option(_Socket, _Level, _Number, _Value) -> erlang:nif_error(undefined).

-spec get_option(reference(), integer(), integer(), binary()) -> result(binary()).
get_option(_Socket, _Level, _Number, _Space) -> erlang:nif_error(undefined).

-spec split_controls(binary()) -> [control()].
split_controls(_Bytes) -> erlang:nif_error(undefined).

-spec get_setting(reference(), atom(), Otherwise :: term()) -> result(term()).
get_setting(_Socket, _Name, _Otherwise) -> erlang:nif_error(undefined).

-spec put_setting(reference(), atom(), term()) -> status().
put_setting(_Socket, _Name, _Value) -> erlang:nif_error(undefined).

-spec identify(reference()) -> result({Owner :: pid(), Descriptor :: integer()}).
identify(_Socket) -> erlang:nif_error(undefined).

-spec set_owner(reference(), pid()) -> status().
set_owner(_Socket, _Heir) -> erlang:nif_error(undefined).

-spec register(reference(), pid()) -> status().
register(_Socket, _Registry) -> erlang:nif_error(undefined).

-spec describe(reference(), [atom()]) -> {[term()], [[non_neg_integer()]]}.
describe(_Socket, _Names) -> erlang:nif_error(undefined).
