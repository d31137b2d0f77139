%% stdlib/socket/clause_socket.erl: sockets that are ports, under prim_inet: their builtins, and what OTP's
%% inet is helped with.
%% vm/socket/socket_builtins.cpp describes the builtins.
-module(clause_socket).

-export([alone_on/2, when_unclaimed/2, await_end/2, send_unframed/2, sort_options/3, hand_over/2]).
%% Builtins.
-export([open_socket/4, adopt_socket/3, is_option/1, set_options/2, get_options/2, pause_delivery/1, bind/2, listen/2]).
-export([name/2, state_name/3, lend_descriptor/2, describe/1, figures/1]).
-export([start_connect/3, start_accept/2, start_delivery/1, start_receive/3, start_await_room/2, cancel/2]).
-export([claim/2, write/2, write_unframed/2, send_datagram/4, put_back/2, shut_down/3, ask_inet/3]).

-export_type([address/0, result/0]).

-type address() ::
    {inet:ip_address(), inet:port_number()}
    | {inet:ip_address(), inet:port_number(), Scope :: non_neg_integer()}
    | {local, binary()}
    | none.
-type status() :: ok | {error, atom()}.
-type result() :: status() | {ok, term()}.
-type claimed() :: {claimed, Keeper :: pid(), timeout()}.
-type traffic() :: {Bytes :: integer(), Packets :: integer(), Largest :: integer(), Deviations :: integer()}.
-type tag() :: reference() | {Number :: integer(), Milliseconds :: integer()}.

-define(NEWER_OPTIONS, [
    debug, exclusiveaddruse, keepcnt, keepidle, keepintvl, read_ahead, reuseport, reuseport_lb, user_timeout
]).

%% Other processes' sends wait until the action has ended, or its process has.
-spec alone_on(term(), fun(() -> Result)) -> Result | {error, term()}.
alone_on(Socket, Action) when is_port(Socket) ->
    Sender = self(),
    Keeper = spawn(fun() -> await_end(Sender, infinity) end),
    try claim_for(Socket, Keeper) of
        ok -> Action();
        {error, _} = Error -> Error
    after
        exit(Keeper, kill),
        await_end(Keeper, infinity)
    end;
alone_on({'$inet', gen_tcp_socket, {_Server, Socket}}, Action) ->
    alone_on(Socket, Action);
alone_on({'$socket', Handle}, Action) ->
    _ = clause_socket_handle:hold_turn(Handle, true),
    try
        Action()
    after
        clause_socket_handle:hold_turn(Handle, false)
    end;
alone_on(_Socket, Action) ->
    Action().

claim_for(Socket, Keeper) ->
    case ?MODULE:claim(Socket, Keeper) of
        {claimed, _, _} = Claimed -> when_unclaimed(Claimed, fun() -> claim_for(Socket, Keeper) end);
        Result -> Result
    end.

-spec when_unclaimed(claimed(), fun(() -> Result)) -> Result | {error, timeout}.
when_unclaimed({claimed, Keeper, Timeout}, Retry) ->
    case await_end(Keeper, Timeout) of
        ok -> Retry();
        timeout -> {error, timeout}
    end.

-spec await_end(pid(), timeout()) -> ok | timeout.
await_end(Pid, Timeout) ->
    Monitor = monitor(process, Pid),
    receive
        {'DOWN', Monitor, _, _, _} -> ok
    after Timeout ->
        demonitor(Monitor, [flush]),
        timeout
    end.

%% For file:sendfile, on a socket of any kind: without the header that the option `packet` asks for.
-spec send_unframed(inet:socket() | socket:socket(), iodata()) -> ok | {error, term()}.
send_unframed({'$inet', gen_tcp_socket, {_Server, Socket}}, Data) ->
    send_unframed(Socket, Data);
send_unframed({'$socket', _} = Socket, Data) ->
    case socket:send(Socket, Data) of
        {error, {Reason, _Unsent}} -> {error, Reason};
        {ok, Unsent} -> send_unframed(Socket, Unsent);
        Result -> Result
    end;
send_unframed(Socket, Data) when is_port(Socket) ->
    prim_inet:send(Socket, Data, [unframed]);
send_unframed(Socket, Data) ->
    gen_tcp:send(Socket, Data).

%% Sorts the options of a new socket by one of inet's functions. Those that the inet of an older release does not know
%% are handed to it as {raw, {newer, Name, Value}}, which it passes on to prim_inet.
-spec sort_options(atom(), list(), module()) -> {ok, tuple()} | {error, term()}.
sort_options(Function, Options, Module) ->
    case ?MODULE:ask_inet(Function, Options, Module) of
        {error, badarg} ->
            Newer = [{raw, {newer, Name, Value}} || Name <- ?NEWER_OPTIONS, {_, Value} <- [last_of(Name, Options)]],
            Older = lists:foldl(fun proplists:delete/2, Options, [Name || {raw, {newer, Name, _}} <- Newer]),
            ?MODULE:ask_inet(Function, [Option || Option <- Older, Option =/= {protocol, tcp}] ++ Newer, Module);
        Sorted ->
            Sorted
    end.

last_of(Name, Options) -> lists:keyfind(Name, 1, lists:reverse(Options)).

-spec hand_over(port(), pid()) -> status().
hand_over(Socket, Heir) when is_port(Socket), is_pid(Heir) ->
    case erlang:port_info(Socket, connected) of
        undefined -> {error, closed};
        {connected, Heir} -> ok;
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
                udp => [], udp_error => [], udp_passive => [], inet_async => []
            })
        ->
            Heir ! Message,
            forward_messages(Socket, Heir)
    after 0 -> ok
    end.

-spec open_socket(IsStream :: boolean(), inet:address_family(), Protocol :: integer(), Namespace :: binary()) ->
    {ok, port()} | {error, atom()}.
open_socket(_IsStream, _Family, _Protocol, _Namespace) -> erlang:nif_error(undefined).

-spec adopt_socket(IsStream :: boolean(), inet:address_family(), integer()) -> {ok, port()} | {error, atom()}.
adopt_socket(_IsStream, _Family, _Descriptor) -> erlang:nif_error(undefined).

-spec is_option(term()) -> boolean().
is_option(_Option) -> erlang:nif_error(undefined).

-spec set_options(port(), term()) -> status().
set_options(_Socket, _Options) -> erlang:nif_error(undefined).

-spec get_options(port(), term()) -> {ok, [tuple()]} | {error, atom()}.
get_options(_Socket, _Names) -> erlang:nif_error(undefined).

-spec pause_delivery(port()) -> {ok, clause_port:active()} | {error, closed}.
pause_delivery(_Socket) -> erlang:nif_error(undefined).

-spec bind(port(), address() | invalid) -> status().
bind(_Socket, _Address) -> erlang:nif_error(undefined).

-spec listen(port(), non_neg_integer()) -> status().
listen(_Socket, _Backlog) -> erlang:nif_error(undefined).

-spec name(port(), OfPeer :: boolean()) ->
    {ok, {inet:ip_address(), inet:port_number()} | {local | unspec, binary()}} | {error, atom()}.
name(_Socket, _OfPeer) -> erlang:nif_error(undefined).

-spec state_name(port(), OfPeer :: boolean(), term()) -> status().
state_name(_Socket, _OfPeer, _Address) -> erlang:nif_error(undefined).

-spec lend_descriptor(port(), boolean()) -> status().
lend_descriptor(_Socket, _IsLent) -> erlang:nif_error(undefined).

-spec describe(port()) -> {ok, {integer(), inet:address_family(), boolean(), [atom()]}} | {error, atom()}.
describe(_Socket) -> erlang:nif_error(undefined).

-spec figures(port()) -> {ok, {traffic(), traffic(), non_neg_integer()}} | {error, atom()}.
figures(_Socket) -> erlang:nif_error(undefined).

-spec start_connect(port(), address() | invalid, tag()) -> status() | wait.
start_connect(_Socket, _Address, _Tag) -> erlang:nif_error(undefined).

-spec start_accept(port(), tag()) -> {ok, port()} | {error, atom()} | wait.
start_accept(_Socket, _Tag) -> erlang:nif_error(undefined).

-spec start_delivery(port()) -> status().
start_delivery(_Socket) -> erlang:nif_error(undefined).

-spec start_receive(port(), non_neg_integer(), tag()) -> {ok, term()} | {error, atom()} | wait.
start_receive(_Socket, _Length, _Tag) -> erlang:nif_error(undefined).

-spec start_await_room(port(), reference()) -> status() | wait.
start_await_room(_Socket, _Tag) -> erlang:nif_error(undefined).

-spec cancel(port(), reference()) -> result() | wait.
cancel(_Socket, _Tag) -> erlang:nif_error(undefined).

-spec claim(port(), pid()) -> status() | claimed().
claim(_Socket, _Keeper) -> erlang:nif_error(undefined).

-spec write(port(), term()) -> status() | {full, timeout()} | claimed().
write(_Socket, _Data) -> erlang:nif_error(undefined).

-spec write_unframed(port(), term()) -> status() | {full, timeout()} | claimed().
write_unframed(_Socket, _Data) -> erlang:nif_error(undefined).

-spec send_datagram(port(), address() | invalid, list(), term()) -> status().
send_datagram(_Socket, _Address, _Ancillary, _Data) -> erlang:nif_error(undefined).

-spec put_back(port(), term()) -> status().
put_back(_Socket, _Data) -> erlang:nif_error(undefined).

-spec shut_down(port(), Reading :: boolean(), Writing :: boolean()) -> status().
shut_down(_Socket, _Reading, _Writing) -> erlang:nif_error(undefined).

-spec ask_inet(atom(), list(), module()) -> {ok, tuple()} | {error, term()}.
ask_inet(_Function, _Options, _Module) -> erlang:nif_error(undefined).
