%% stdlib/socket/clause_socket.erl: what gen_tcp, gen_udp and inet share: opening, waiting, closing and handing over.
%% vm/socket/socket_builtins.cpp describes the builtins.
-module(clause_socket).

-export([open/2, connect/3, accept/2, recv/3, send/2, send_unframed/2, close/1, hand_over/2, or_close/2]).
%% Builtins.
-export([open_socket/2, set_options/2, get_options/2, pause_delivery/1, bind/2, listen/2, name/2, figures/1]).
-export([start_connect/3, start_accept/2, start_receive/3, start_await_room/2, cancel/2]).
-export([write/2, write_unframed/2, send_datagram/4, put_back/2, shut_down/3]).

-export_type([address/0, result/0]).

-type address() ::
    {inet:ip_address(), inet:port_number()}
    | {inet:ip_address(), inet:port_number(), Scope :: non_neg_integer()}
    | {local, binary()}
    | none.
-type status() :: ok | {error, atom()}.
-type result() :: status() | {ok, term()}.
-type traffic() :: {Bytes :: integer(), Packets :: integer(), Largest :: integer(), Deviations :: integer()}.

-define(IS_TIMEOUT(T), (T =:= infinity orelse (is_integer(T) andalso T >= 0 andalso T =< 16#ffffffff))).

%% Opens a socket, applies its options and binds it. Exits with badarg if an option is not valid.
-spec open(stream | datagram, clause_socket_plan:plan()) -> {ok, port()} | {error, atom()}.
open(Kind, #{family := Family} = Plan) ->
    case ?MODULE:open_socket(Kind =:= stream, maps:get(descriptor, Plan, Family)) of
        {ok, Socket} -> or_close(Socket, prepare(Socket, Plan));
        Error -> Error
    end.

prepare(Socket, #{options := Options, address := Address}) ->
    case ?MODULE:set_options(Socket, Options) of
        ok when Address =:= none -> ok;
        ok -> ?MODULE:bind(Socket, Address);
        {error, einval} -> badarg;
        Error -> Error
    end.

%% Ends a step in the setting up of a socket, which is closed if the step failed.
-spec or_close(port(), status() | badarg) -> {ok, port()} | {error, atom()}.
or_close(Socket, ok) ->
    {ok, Socket};
or_close(Socket, Error) ->
    close(Socket),
    Error =:= badarg andalso exit(badarg),
    Error.

-spec connect(port(), address(), timeout()) -> status().
connect(Socket, Address, Timeout) when ?IS_TIMEOUT(Timeout) ->
    Tag = make_ref(),
    await(?MODULE:start_connect(Socket, Address, Tag), Socket, Tag, Timeout).

-spec accept(port(), timeout()) -> {ok, port()} | {error, atom()}.
accept(Socket, Timeout) when ?IS_TIMEOUT(Timeout) ->
    Tag = make_ref(),
    await(?MODULE:start_accept(Socket, Tag), Socket, Tag, Timeout).

-spec recv(port(), non_neg_integer(), timeout()) -> {ok, term()} | {error, atom()}.
recv(Socket, Length, Timeout) when ?IS_TIMEOUT(Timeout) ->
    Tag = make_ref(),
    await(?MODULE:start_receive(Socket, Length, Tag), Socket, Tag, Timeout).

-spec send(port(), iodata()) -> status().
send(Socket, Data) ->
    await_room(Socket, ?MODULE:write(Socket, Data)).

%% Without the header that the option `packet` asks for.
-spec send_unframed(port(), iodata()) -> status().
send_unframed(Socket, Data) ->
    await_room(Socket, ?MODULE:write_unframed(Socket, Data)).

await_room(Socket, {full, Timeout}) ->
    Tag = make_ref(),
    await(?MODULE:start_await_room(Socket, Tag), Socket, Tag, Timeout);
await_room(_, Result) ->
    Result.

await(wait, Socket, Tag, Timeout) ->
    receive
        {Tag, Result} -> Result
    after Timeout ->
        case ?MODULE:cancel(Socket, Tag) of
            wait -> await(wait, Socket, Tag, infinity);
            Result -> Result
        end
    end;
await(Result, _, _, _) ->
    Result.

%% The caller hears nothing more of the socket's end.
-spec close(port()) -> ok.
close(Socket) when is_port(Socket) ->
    unlink(Socket),
    exit(Socket, normal),
    receive
        {tcp_closed, Socket} -> ok
    after 0 -> ok
    end.

-spec hand_over(port(), pid()) -> status().
hand_over(Socket, Heir) when is_port(Socket), is_pid(Heir) ->
    case erlang:port_info(Socket, connected) of
        undefined -> {error, closed};
        {connected, Heir} when Heir =:= self() -> ok;
        {connected, Owner} when Owner =/= self() -> {error, not_owner};
        {connected, _} when node(Heir) =/= node() -> {error, badarg};
        {connected, _} -> hand_over(Socket, Heir, is_process_alive(Heir))
    end.

hand_over(_, _, false) ->
    {error, badarg};
hand_over(Socket, Heir, true) ->
    Paused = ?MODULE:pause_delivery(Socket),
    forward_messages(Socket, Heir),
    case Paused of
        {ok, Active} ->
            Result = reconnect(Socket, Heir),
            _ = Active =:= false orelse ?MODULE:set_options(Socket, [{active, Active}]),
            Result;
        {error, closed} ->
            %% It has just closed, and the heir now has the message that says so.
            ok
    end.

reconnect(Socket, Heir) ->
    try port_connect(Socket, Heir) of
        true ->
            unlink(Socket),
            ok
    catch
        error:badarg -> {error, badarg}
    end.

forward_messages(Socket, Heir) ->
    receive
        {Socket, {data, _}} = Message ->
            Heir ! Message,
            forward_messages(Socket, Heir);
        Message when
            element(2, Message) =:= Socket,
            is_map_key(element(1, Message), #{
                tcp => [], tcp_closed => [], tcp_error => [], tcp_passive => [], http => [], ssl_tls => [],
                udp => [], udp_error => [], udp_passive => []
            })
        ->
            Heir ! Message,
            forward_messages(Socket, Heir)
    after 0 -> ok
    end.

-spec open_socket(IsStream :: boolean(), inet:address_family() | non_neg_integer()) -> {ok, port()} | {error, atom()}.
open_socket(_IsStream, _FamilyOrDescriptor) -> erlang:nif_error(undefined).

-spec set_options(port(), term()) -> status().
set_options(_Socket, _Options) -> erlang:nif_error(undefined).

-spec get_options(port(), term()) -> {ok, [tuple()]} | {error, atom()}.
get_options(_Socket, _Names) -> erlang:nif_error(undefined).

-spec pause_delivery(port()) -> {ok, clause_port:active()} | {error, closed}.
pause_delivery(_Socket) -> erlang:nif_error(undefined).

-spec bind(port(), address()) -> status().
bind(_Socket, _Address) -> erlang:nif_error(undefined).

-spec listen(port(), non_neg_integer()) -> status().
listen(_Socket, _Backlog) -> erlang:nif_error(undefined).

-spec name(port(), OfPeer :: boolean()) ->
    {ok, {inet:ip_address(), inet:port_number()} | {local | unspec, binary()}} | {error, atom()}.
name(_Socket, _OfPeer) -> erlang:nif_error(undefined).

-spec figures(port()) -> {ok, {integer(), boolean(), traffic(), traffic(), non_neg_integer()}} | {error, atom()}.
figures(_Socket) -> erlang:nif_error(undefined).

-spec start_connect(port(), address(), reference()) -> status() | wait.
start_connect(_Socket, _Address, _Tag) -> erlang:nif_error(undefined).

-spec start_accept(port(), reference()) -> {ok, port()} | {error, atom()} | wait.
start_accept(_Socket, _Tag) -> erlang:nif_error(undefined).

-spec start_receive(port(), non_neg_integer(), reference()) -> {ok, term()} | {error, atom()} | wait.
start_receive(_Socket, _Length, _Tag) -> erlang:nif_error(undefined).

-spec start_await_room(port(), reference()) -> status() | wait.
start_await_room(_Socket, _Tag) -> erlang:nif_error(undefined).

-spec cancel(port(), reference()) -> result() | wait.
cancel(_Socket, _Tag) -> erlang:nif_error(undefined).

-spec write(port(), term()) -> status() | {full, timeout()}.
write(_Socket, _Data) -> erlang:nif_error(undefined).

-spec write_unframed(port(), term()) -> status() | {full, timeout()}.
write_unframed(_Socket, _Data) -> erlang:nif_error(undefined).

-spec send_datagram(port(), address(), list(), term()) -> status().
send_datagram(_Socket, _Address, _Ancillary, _Data) -> erlang:nif_error(undefined).

-spec put_back(port(), term()) -> status().
put_back(_Socket, _Data) -> erlang:nif_error(undefined).

-spec shut_down(port(), Reading :: boolean(), Writing :: boolean()) -> status().
shut_down(_Socket, _Reading, _Writing) -> erlang:nif_error(undefined).
