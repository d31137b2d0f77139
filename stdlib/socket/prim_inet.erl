%% stdlib/socket/prim_inet.erl: what OTP's inet, inet_tcp, inet_udp and their relatives ask of the runtime.
%%
%% Runs in the calling process. SCTP is left out: no such socket can be opened.
-module(prim_inet).

-export([open/3, open/4, fdopen/4, fdopen/5, close/1, attach/1, detach/1, ignorefd/2]).
-export([bind/3, listen/1, listen/2, connect/3, connect/4, accept/1, accept/2, accept/3, shutdown/2]).
-export([send/2, send/3, sendto/4, recv/2, recv/3, recvfrom/2, recvfrom/3, unrecv/2]).
-export([async_connect/4, async_accept/2, async_recv/3]).
-export([setopt/3, setopts/2, getopt/2, getopts/2, chgopt/3, chgopts/2, is_sockopt_val/2]).
-export([getstat/2, getstatus/1, gettype/1, getfd/1]).
-export([peername/1, peernames/1, peernames/2, setpeername/2, sockname/1, socknames/1, socknames/2, setsockname/2]).
-export([gethostname/1, getservbyname/3, getservbyport/3, getifaddrs/1, getiflist/1, ifget/3, ifset/3]).

-type status() :: ok | {error, atom()}.
-type result(Value) :: {ok, Value} | {error, atom()}.
-type kind() :: stream | dgram | seqpacket.
-type name() :: {inet:ip_address(), inet:port_number()} | inet:returned_non_ip_address().
%% A negative time means no limit.
-type limit() :: integer() | infinity.

-define(DEFAULT_BACKLOG, 5).
-define(LONGEST_WAIT, 16#ffffffff).
-define(IS_LIMIT(T), (T =:= infinity orelse is_integer(T))).

%%% Opening and closing

-spec open(atom(), inet:address_family(), kind()) -> result(port()).
open(Protocol, Family, Kind) -> open(Protocol, Family, Kind, []).

-spec open(atom(), inet:address_family(), kind(), list()) -> result(port()).
open(sctp, _, _, _) ->
    {error, eprotonosupport};
open(mptcp, Family, Kind, Options) ->
    open_with(clause_socket_system:constant(protocol, mptcp), Family, Kind, Options);
open(Protocol, Family, Kind, Options) when Protocol =:= tcp; Protocol =:= udp ->
    open_with(0, Family, Kind, Options).

open_with(Protocol, Family, Kind, []) ->
    clause_socket:open_socket(Kind =:= stream, Family, Protocol, <<>>);
open_with(Protocol, Family, Kind, Options) ->
    Namespace = proplists:get_value(netns, Options, <<>>),
    case clause_socket:open_socket(Kind =:= stream, Family, Protocol, Namespace) of
        {ok, Socket} -> or_close(Socket, setopts(Socket, proplists:delete(netns, Options)));
        Error -> Error
    end.

or_close(Socket, ok) ->
    {ok, Socket};
or_close(Socket, Error) ->
    close(Socket),
    Error.

-spec fdopen(atom(), inet:address_family(), kind(), integer()) -> result(port()).
fdopen(sctp, _, _, _) -> {error, eprotonosupport};
fdopen(_, _, _, Descriptor) when Descriptor < 0; Descriptor >= 1 bsl 31 -> {error, ebadf};
fdopen(_, Family, Kind, Descriptor) -> clause_socket:adopt_socket(Kind =:= stream, Family, Descriptor).

%% The kernel knows whether it is bound.
-spec fdopen(atom(), inet:address_family(), kind(), integer(), IsBound :: boolean()) -> result(port()).
fdopen(Protocol, Family, Kind, Descriptor, _) -> fdopen(Protocol, Family, Kind, Descriptor).

%% The caller hears nothing more of the socket's end.
-spec close(port()) -> ok.
close(Socket) when is_port(Socket) ->
    unlink(Socket),
    exit(Socket, normal),
    receive
        {'EXIT', Socket, _} -> ok
    after 0 -> ok
    end.

-spec attach(port()) -> status().
attach(Socket) when is_port(Socket) ->
    try port_connect(Socket, self()) of
        true -> ok
    catch
        error:badarg -> {error, badarg}
    end.

-spec detach(port()) -> ok.
detach(Socket) when is_port(Socket) ->
    unlink(Socket),
    ok.

-spec ignorefd(port(), boolean()) -> status().
ignorefd(Socket, IsIgnored) when is_port(Socket) -> clause_socket:lend_descriptor(Socket, IsIgnored =:= true).

%%% Connections

-spec bind(port(), term(), term()) -> result(inet:port_number()).
bind(Socket, Host, Port) when is_port(Socket) ->
    case clause_socket:bind(Socket, address(Socket, Host, Port)) of
        ok -> map_result(fun port_in/1, clause_socket:name(Socket, false));
        Error -> Error
    end.

port_in({_, Port}) when is_integer(Port) -> Port;
port_in(_) -> 0.

-spec listen(port()) -> status().
listen(Socket) -> listen(Socket, ?DEFAULT_BACKLOG).

-spec listen(port(), integer() | boolean()) -> status().
listen(Socket, true) -> listen(Socket, ?DEFAULT_BACKLOG);
listen(Socket, false) -> listen(Socket, 0);
listen(Socket, Backlog) when is_integer(Backlog), (Backlog < 0 orelse Backlog > 16#ffff) -> listen(Socket, 16#ffff);
listen(Socket, Backlog) when is_port(Socket), is_integer(Backlog) -> clause_socket:listen(Socket, Backlog).

-spec connect(port(), term(), limit() | inet:port_number()) -> status().
connect(Socket, Address, Limit) when is_map(Address); tuple_size(Address) =:= 2 -> connect(Socket, Address, 0, Limit);
connect(Socket, Ip, Port) -> connect(Socket, Ip, Port, infinity).

-spec connect(port(), term(), term(), limit()) -> status().
connect(Socket, Host, Port, Limit) when is_port(Socket), ?IS_LIMIT(Limit) ->
    Address = address(Socket, Host, Port),
    Tag = make_ref(),
    await(clause_socket:start_connect(Socket, Address, Tag), Socket, Tag, Limit);
connect(_, _, _, _) ->
    {error, einval}.

-spec accept(port()) -> result(port()).
accept(Listener) -> accept(Listener, infinity).

-spec accept(port(), limit() | [atom()]) -> result(port()).
accept(Listener, Inherited) when is_list(Inherited) ->
    accept(Listener, infinity);
accept(Listener, Limit) when is_port(Listener), ?IS_LIMIT(Limit) ->
    Tag = make_ref(),
    case await(clause_socket:start_accept(Listener, Tag), Listener, Tag, Limit) of
        {ok, Socket} ->
            _ = clause_socket:start_delivery(Socket),
            {ok, Socket};
        Error ->
            Error
    end.

%% A connection has all of its listener's options, without being asked.
-spec accept(port(), limit(), Inherited :: [atom()]) -> result(port()).
accept(Listener, Limit, _) -> accept(Listener, Limit).

-spec shutdown(port(), read | write | read_write) -> status().
shutdown(Socket, How) when is_port(Socket), (How =:= read orelse How =:= write orelse How =:= read_write) ->
    clause_socket:shut_down(Socket, How =/= write, How =/= read).

%% An address as the builtins take it, or `invalid`. The port counts only for a host that comes without one.
address(_, Ip, Port) when tuple_size(Ip) =:= 4; tuple_size(Ip) =:= 8 ->
    {Ip, Port};
address(Socket, Name, Port) when Name =:= any; Name =:= loopback ->
    case clause_socket:describe(Socket) of
        {ok, {_, Family, _, _}} -> {inet:translate_ip(Name, Family), Port};
        {error, _} -> invalid
    end;
address(_, {local, Path}, _) when is_binary(Path) ->
    {local, Path};
address(_, {local, Path}, _) ->
    try unicode:characters_to_binary(Path) of
        Bytes -> {local, Bytes}
    catch
        error:badarg -> invalid
    end;
address(_, {Family, {Host, Port}}, _) when Family =:= inet; Family =:= inet6 ->
    {inet:translate_ip(Host, Family), Port};
address(Socket, {Host, Port}, _) when is_integer(Port) ->
    address(Socket, Host, Port);
address(Socket, #{family := local, path := Path}, _) ->
    address(Socket, {local, Path}, 0);
address(_, #{family := Family, addr := Host, port := Port} = Parts, _) when Family =:= inet; Family =:= inet6 ->
    {inet:translate_ip(Host, Family), Port, maps:get(scope_id, Parts, 0)};
address(_, _, _) ->
    invalid.

%%% Data

-spec send(port(), iodata()) -> status().
send(Socket, Data) -> send(Socket, Data, []).

%% `unframed` is Clause's own: it leaves out the header that the option `packet` asks for.
-spec send(port(), iodata(), [force | nosuspend | unframed]) -> status().
send(Socket, Data, []) when is_port(Socket) ->
    finish_send(clause_socket:write(Socket, Data), Socket, Data, []);
send(Socket, Data, [unframed]) ->
    finish_send(clause_socket:write_unframed(Socket, Data), Socket, Data, [unframed]);
send(Socket, Data, Flags) when is_port(Socket), is_list(Flags) ->
    case {Flags -- [force, nosuspend], lists:member(force, Flags), getstatus(Socket)} of
        {[_ | _], _, _} -> {error, einval};
        {[], false, {ok, [busy | _]}} -> {error, busy};
        {[], _, _} -> finish_send(clause_socket:write(Socket, Data), Socket, Data, lists:usort(Flags))
    end.

finish_send({claimed, _, _}, _, _, [nosuspend]) ->
    {error, busy};
finish_send({claimed, _, _} = Claimed, Socket, Data, Flags) ->
    clause_socket:when_unclaimed(Claimed, fun() -> send(Socket, Data, Flags) end);
finish_send({full, Timeout}, Socket, _, Flags) when Flags =:= []; Flags =:= [unframed] ->
    Tag = make_ref(),
    await(clause_socket:start_await_room(Socket, Tag), Socket, Tag, Timeout);
finish_send({full, _}, _, _, _) ->
    ok;
finish_send(Result, _, _, _) ->
    Result.

%% OTP names the peer of a connected socket by an empty address.
-spec sendto(port(), term(), inet:ancillary_data() | inet:port_number(), iodata()) -> status().
sendto(Socket, Ip, Port, Data) when is_integer(Port) ->
    sendto(Socket, {Ip, Port}, [], Data);
sendto(Socket, Empty, Ancillary, Data) when Empty =:= {any, 0}; Empty =:= {local, <<>>} ->
    clause_socket:send_datagram(Socket, none, Ancillary, Data);
sendto(Socket, Destination, Ancillary, Data) when is_port(Socket), is_list(Ancillary) ->
    clause_socket:send_datagram(Socket, address(Socket, Destination, 0), Ancillary, Data).

-spec recv(port(), non_neg_integer()) -> result(term()).
recv(Socket, Length) -> recv(Socket, Length, infinity).

-spec recv(port(), non_neg_integer(), limit()) -> result(term()).
recv(Socket, Length, Limit) when is_port(Socket), is_integer(Length), Length >= 0, ?IS_LIMIT(Limit) ->
    Tag = make_ref(),
    await(clause_socket:start_receive(Socket, Length, Tag), Socket, Tag, Limit).

-spec recvfrom(port(), non_neg_integer()) -> result(term()).
recvfrom(Socket, Length) -> recvfrom(Socket, Length, infinity).

-spec recvfrom(port(), non_neg_integer(), timeout()) -> result(term()).
recvfrom(Socket, Length, Limit) when is_integer(Length), Length >= 0, ?IS_LIMIT(Limit), Limit >= 0 ->
    recv(Socket, Length, Limit);
recvfrom(Socket, _, _) when is_port(Socket) ->
    {error, einval}.

-spec unrecv(port(), iodata()) -> status().
unrecv(Socket, Data) -> clause_socket:put_back(Socket, Data).

await(wait, Socket, Tag, Limit) ->
    receive
        {Tag, Result} -> Result
    after timeout(Limit) ->
        case clause_socket:cancel(Socket, Tag) of
            wait -> await(wait, Socket, Tag, infinity);
            Result -> Result
        end
    end;
await(Result, _, _, _) ->
    Result.

timeout(Limit) when is_integer(Limit), Limit >= 0, Limit =< ?LONGEST_WAIT -> Limit;
timeout(_) -> infinity.

%%% Requests whose result comes as {inet_async, Socket, Number, Result}

-spec async_connect(port(), term(), term(), limit()) -> {ok, port(), integer()} | status().
async_connect(Socket, Host, Port, Limit) when is_port(Socket), ?IS_LIMIT(Limit) ->
    Address = address(Socket, Host, Port),
    case request(Socket, Limit, fun(Tag) -> clause_socket:start_connect(Socket, Address, Tag) end) of
        {ok, Number} -> {ok, Socket, Number};
        Error -> Error
    end.

%% The connection is passive, whatever its listener is.
-spec async_accept(port(), limit()) -> result(integer()).
async_accept(Listener, Limit) -> request(Listener, Limit, fun(Tag) -> clause_socket:start_accept(Listener, Tag) end).

-spec async_recv(port(), non_neg_integer(), limit()) -> result(integer()).
async_recv(Socket, Length, Limit) ->
    request(Socket, Limit, fun(Tag) -> clause_socket:start_receive(Socket, Length, Tag) end).

request(Socket, Limit, Start) ->
    Number = erlang:unique_integer([positive]),
    Milliseconds =
        case timeout(Limit) of
            infinity -> -1;
            Finite -> Finite
        end,
    case erlang:port_info(Socket, id) =/= undefined andalso Start({Number, Milliseconds}) of
        false ->
            {error, einval};
        wait ->
            {ok, Number};
        {error, Reason} when Reason =:= einval; Reason =:= ealready; Reason =:= enotconn; Reason =:= eisconn ->
            {error, Reason};
        Result ->
            self() ! {inet_async, Socket, Number, Result},
            {ok, Number}
    end.

%%% Options and figures

-spec setopt(port(), atom(), term()) -> status().
setopt(Socket, Name, Value) -> setopts(Socket, [{Name, Value}]).

%% Of two settings of one option, the first wins.
-spec setopts(port(), list()) -> status().
setopts(Socket, [_] = Options) when is_port(Socket) -> clause_socket:set_options(Socket, Options);
setopts(Socket, Options) when is_port(Socket) -> clause_socket:set_options(Socket, lists:reverse(Options)).

-spec getopt(port(), atom()) -> result(term()).
getopt(Socket, Name) when is_atom(Name) ->
    case getopts(Socket, [Name]) of
        {ok, [{Name, Value}]} -> {ok, Value};
        Other -> Other
    end.

-spec getopts(port(), list()) -> result([tuple()]).
getopts(Socket, Names) when is_port(Socket), is_list(Names) -> clause_socket:get_options(Socket, Names).

%% These differ from setopt and setopts only for the options of SCTP.
-spec chgopt(port(), atom(), term()) -> status().
chgopt(Socket, Name, Value) -> setopt(Socket, Name, Value).

-spec chgopts(port(), list()) -> status().
chgopts(Socket, Options) -> setopts(Socket, Options).

-spec is_sockopt_val(atom(), term()) -> boolean().
is_sockopt_val(Name, Value) -> clause_socket:is_option({Name, Value}).

-spec getstat(port(), [atom()]) -> result([{atom(), integer()}]).
getstat(Socket, Names) when is_port(Socket), is_list(Names) ->
    case Names -- [Name || Name <- Names, lists:member(Name, inet:stats())] of
        [] -> map_result(fun(Figures) -> [{N, counter(N, Figures)} || N <- Names] end, clause_socket:figures(Socket));
        _ -> {error, einval}
    end.

counter(recv_oct, {{Bytes, _, _, _}, _, _}) -> Bytes;
counter(recv_cnt, {{_, Packets, _, _}, _, _}) -> Packets;
counter(recv_max, {{_, _, Largest, _}, _, _}) -> Largest;
counter(recv_avg, {{Bytes, Packets, _, _}, _, _}) -> Bytes div max(1, Packets);
counter(recv_dvi, {{_, Packets, _, Deviations}, _, _}) -> Deviations div max(1, Packets);
counter(send_oct, {_, {Bytes, _, _, _}, _}) -> Bytes;
counter(send_cnt, {_, {_, Packets, _, _}, _}) -> Packets;
counter(send_max, {_, {_, _, Largest, _}, _}) -> Largest;
counter(send_avg, {_, {Bytes, Packets, _, _}, _}) -> Bytes div max(1, Packets);
counter(send_pend, {_, _, Queued}) -> Queued.

-spec getstatus(port()) -> result([atom()]).
getstatus(Socket) when is_port(Socket) ->
    map_result(fun({_, _, _, States}) -> States end, clause_socket:describe(Socket)).

-spec gettype(port()) -> result({inet:address_family(), stream | dgram}).
gettype(Socket) when is_port(Socket) ->
    Type = fun
        ({_, Family, true, _}) -> {Family, stream};
        ({_, Family, false, _}) -> {Family, dgram}
    end,
    map_result(Type, clause_socket:describe(Socket)).

-spec getfd(port()) -> result(integer()).
getfd(Socket) when is_port(Socket) ->
    case clause_socket:describe(Socket) of
        {ok, {Descriptor, _, _, _}} when Descriptor >= 0 -> {ok, Descriptor};
        _ -> {error, einval}
    end.

map_result(Fun, {ok, Value}) -> {ok, Fun(Value)};
map_result(_, Error) -> Error.

%%% Names

-spec peername(port()) -> result(name()).
peername(Socket) when is_port(Socket) -> clause_socket:name(Socket, true).

-spec peernames(port()) -> result([name()]).
peernames(Socket) -> map_result(fun(Name) -> [Name] end, peername(Socket)).

-spec peernames(port(), Association :: term()) -> result([name()]).
peernames(Socket, _) -> peernames(Socket).

-spec setpeername(port(), term()) -> status().
setpeername(Socket, Name) -> state_name(Socket, true, Name).

-spec sockname(port()) -> result(name()).
sockname(Socket) when is_port(Socket) -> clause_socket:name(Socket, false).

-spec socknames(port()) -> result([name()]).
socknames(Socket) -> map_result(fun(Name) -> [Name] end, sockname(Socket)).

-spec socknames(port(), Association :: term()) -> result([name()]).
socknames(Socket, _) -> socknames(Socket).

-spec setsockname(port(), term()) -> status().
setsockname(Socket, Name) -> state_name(Socket, false, Name).

state_name(Socket, OfPeer, undefined) -> clause_socket:state_name(Socket, OfPeer, none);
state_name(Socket, OfPeer, Name) -> clause_socket:state_name(Socket, OfPeer, address(Socket, Name, 0)).

-spec gethostname(port()) -> {ok, string()}.
gethostname(Socket) when is_port(Socket) -> {ok, clause_resolver:host_name()}.

-spec getservbyname(port(), atom() | string(), atom() | string()) -> result(inet:port_number()).
getservbyname(_, Name, Protocol) when is_atom(Name); is_list(Name) ->
    clause_resolver:find_service(text(Name), text(Protocol));
getservbyname(_, _, _) ->
    {error, einval}.

-spec getservbyport(port(), integer(), atom() | string()) -> result(string()).
getservbyport(_, Port, Protocol) when is_integer(Port) -> clause_resolver:find_service(Port, text(Protocol));
getservbyport(_, _, _) -> {error, einval}.

text(Name) when is_atom(Name) -> atom_to_list(Name);
text(Name) -> Name.

%%% The interfaces of the socket's network namespace

-spec getifaddrs(port()) -> result([{string(), [tuple()]}]).
getifaddrs(Socket) -> map_result(fun clause_interfaces:by_interface/1, interface_entries(Socket)).

-spec getiflist(port()) -> result([string()]).
getiflist(Socket) ->
    Names = fun(Entries) -> lists:uniq([Name || #{name := Name, addr := #{family := inet}} <- Entries]) end,
    map_result(Names, interface_entries(Socket)).

interface_entries(Socket) ->
    case getopts(Socket, [netns]) of
        {ok, Options} -> clause_interfaces:entries(proplists:get_value(netns, Options, <<>>));
        Error -> Error
    end.

-spec ifget(port(), atom() | string(), [atom()]) -> result([tuple()]).
ifget(Socket, Name, Keys) -> clause_interfaces:get_options(Socket, text(Name), Keys).

-spec ifset(port(), atom() | string(), [tuple()]) -> status().
ifset(Socket, Name, Options) -> clause_interfaces:set_options(Socket, text(Name), Options).
