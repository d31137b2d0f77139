%% stdlib/socket/prim_socket.erl: what OTP's `socket` asks of the runtime, in every release from 25 on.
%%
%% Runs in the calling process. Moving data is left to clause_socket_transfer, and options to clause_socket_options.
%% SCTP is left out.
-module(prim_socket).

-export([open/2, open/4, close/1, finalize_close/1, bind/2, bind/3, listen/2, accept/2, connect/1, connect/3]).
-export([shutdown/2, cancel/3, sockname/1, peername/1, socknames/2, peernames/2, peeloff/2]).
-export([send/4, sendto/4, sendto/5, sendmsg/4, sendmsg/5, sendmmsg/4, sendv/3, sendfile/4, sendfile/5, rest_iov/2]).
-export([recv/4, recvfrom/4, recvmsg/5, recvmmsg/6]).
-export([setopt/3, setopt_native/3, getopt/2, getopt/3, getopt_native/3, ioctl/2, ioctl/3, ioctl/4]).
-export([info/0, info/1, debug/1, socket_debug/1, use_registry/1, enc_sockaddr/1]).
-export([supports/0, supports/1, supports/2, is_supported/1, is_supported/2, p_get/1]).

-type socket() :: reference().
-type handle() :: clause_socket_handle:handle().
-type status() :: ok | {error, term()}.
-type result(Value) :: {ok, Value} | {error, term()}.
-type sent() :: clause_socket_transfer:sent().
-type received() :: clause_socket_transfer:received().

%% What is not valid is thrown where it is found, and returned from here.
-define(CHECKED(Expression), try Expression catch throw:{invalid, _} = Invalid -> {error, Invalid} end).
-define(TABLES, [ioctl_requests, ioctl_flags, options, msg_flags, protocols]).
-define(INHERITED, [domain, type, protocol, rcvbuf, rcvctrlbuf, sndctrlbuf, iow, debug]).

%%% Opening and closing

-spec open(term(), term(), term(), map()) -> result(socket()).
open(Domain, Type, Protocol, Options) ->
    ?CHECKED(open_numbered(number(domain, family, Domain), number(type, type, Type), protocol(Protocol), Options)).

open_numbered(Domain, Type, Protocol, Options) ->
    Namespace = unicode:characters_to_binary(maps:get(netns, Options, "")),
    case clause_socket_handle:open(Domain, Type, Protocol, Namespace) of
        {ok, Socket} ->
            Asked = #{domain => clause_socket_system:name(family, Domain), protocol => Protocol},
            set_up(Socket, [{ctype, normal} | kind_of(Socket, Asked)], Options);
        Error ->
            Error
    end.

number(What, Group, Name) ->
    case clause_socket_system:number(Group, Name) of
        undefined -> throw({invalid, {What, Name}});
        Number -> Number
    end.

protocol(default) ->
    0;
protocol({raw, Number}) when is_integer(Number) ->
    protocol(Number);
protocol(Name) when is_atom(Name); is_integer(Name) ->
    case clause_socket_system:protocol_number(Name) of
        undefined -> throw({invalid, {protocol, Name}});
        Number -> Number
    end;
protocol(Other) ->
    error({invalid, {protocol, Other}}).

%% The socket always has a descriptor of its own. Without `dup` it goes by the number of the one that was given.
-spec open(integer(), map()) -> result(socket()).
open(Descriptor, Options) ->
    case Descriptor >= 0 andalso Descriptor < 1 bsl 31 andalso clause_socket_handle:adopt(Descriptor) of
        {ok, Socket} ->
            Origin =
                case Options of
                    #{dup := false} -> [{ctype, fromfd}, {fd, Descriptor}];
                    #{} -> [{ctype, {fromfd, Descriptor}}]
                end,
            IsConnected = element(1, clause_socket_handle:name(Socket, true)) =:= ok,
            Stated =
                case sockname(Socket) of
                    {ok, #{family := Family}} -> Options#{domain => Family};
                    {error, _} -> Options
                end,
            set_up(Socket, [{connected, IsConnected} | Origin ++ kind_of(Socket, Stated)], Options);
        {error, Reason} when Reason =/= ebadf, Reason =/= enotsock ->
            {error, Reason};
        _ ->
            {error, {invalid, {options, domain, Options}}}
    end.

%% Only Linux can be asked for a socket's domain and protocol. Elsewhere they are those that were stated.
kind_of(Socket, Stated) ->
    Told = [{Key, Value} || Key <- [domain, type, protocol], {ok, Value} <- [getopt(Socket, {socket, Key})]],
    Known = maps:merge(maps:with([domain], Stated), maps:from_list(Told)),
    maps:to_list(maps:merge(#{protocol => stated_protocol(maps:get(protocol, Stated, 0), Known)}, Known)).

stated_protocol(0, #{domain := local}) -> default;
stated_protocol(0, #{type := stream}) -> tcp;
stated_protocol(0, #{type := dgram}) -> udp;
stated_protocol(Number, _) when is_integer(Number) -> clause_socket_system:protocol_name(Number);
stated_protocol(Name, _) -> Name.

set_up(Socket, Settings, Options) ->
    Debug = maps:get(debug, Options, default(socket_debug)),
    _ = [clause_socket_handle:put_setting(Socket, Key, Value) || {Key, Value} <- [{debug, Debug} | Settings]],
    _ = setopt(Socket, {otp, use_registry}, maps:get(use_registry, Options, default(use_registry))),
    {ok, Socket}.

-spec close(socket()) -> status().
close(Socket) -> clause_socket_handle:close(Socket).

%% Closing never has to wait.
-spec finalize_close(socket()) -> ok.
finalize_close(_) -> ok.

%%% Connections

-spec bind(socket(), term()) -> status().
bind(Socket, Address) ->
    ?CHECKED(note(Socket, bound, clause_socket_handle:bind(Socket, clause_socket_address:encode(Address)))).

-spec listen(socket(), integer()) -> status().
listen(Socket, Backlog) ->
    note(Socket, listening, clause_socket_handle:listen(Socket, max(-1, min(Backlog, 1 bsl 31 - 1)))).

%% Keeps a state that the socket has reached, for info/1.
note(Socket, State, ok) -> clause_socket_handle:put_setting(Socket, State, true);
note(_, _, Other) -> Other.

-spec accept(socket(), handle()) -> result(socket()) | select.
accept(Listener, Handle) ->
    case clause_socket_handle:accept(Listener, Handle) of
        {ok, {ok, Socket}} ->
            {[IsRegistered | Values], _} = clause_socket_handle:describe(Listener, [use_registry | ?INHERITED]),
            Inherited = [Setting || {_, Value} = Setting <- lists:zip(?INHERITED, Values), Value =/= undefined],
            set_up(Socket, [{ctype, normal}, {connected, true} | Inherited], #{use_registry => IsRegistered});
        {ok, Error} ->
            Error;
        Other ->
            Other
    end.

-spec connect(socket(), reference(), term()) -> status() | select.
connect(_, _, Addresses) when is_list(Addresses) ->
    error(notsup);
connect(Socket, Handle, Address) ->
    Result = ?CHECKED(clause_socket_handle:start_connect(Socket, clause_socket_address:encode(Address), Handle)),
    note(Socket, connected, Result).

-spec connect(socket()) -> status().
connect(Socket) ->
    case clause_socket_handle:finish_connect(Socket) of
        not_connecting -> error({invalid, state});
        Result -> note(Socket, connected, Result)
    end.

-spec shutdown(socket(), term()) -> status().
shutdown(Socket, How) when How =:= read; How =:= write; How =:= read_write ->
    clause_socket_handle:shut_down(Socket, How =/= write, How =/= read);
shutdown(_, How) ->
    error({invalid, {how, How}}).

-spec cancel(socket(), Operation :: atom(), term()) -> status() | select_sent | not_found.
cancel(Socket, _, Handle) -> clause_socket_handle:cancel(Socket, Handle).

-spec sockname(socket()) -> result(map()).
sockname(Socket) -> address_in(clause_socket_handle:name(Socket, false)).

-spec peername(socket()) -> result(map()).
peername(Socket) -> address_in(clause_socket_handle:name(Socket, true)).

address_in({ok, Bytes}) -> {ok, clause_socket_address:decode(Bytes)};
address_in(Error) -> Error.

-spec enc_sockaddr(term()) -> map().
enc_sockaddr(Address) -> clause_socket_address:complete(Address).

%%% SCTP, which OTP refuses in the same way where it was built without

-spec bind(socket(), list(), add | remove) -> no_return().
bind(_, _, _) -> error(notsup).

-spec socknames(socket(), integer()) -> no_return().
socknames(_, _) -> error(notsup).

-spec peernames(socket(), integer()) -> no_return().
peernames(_, _) -> error(notsup).

-spec peeloff(socket(), integer()) -> no_return().
peeloff(_, _) -> error(notsup).

%%% Data. A call that has to wait gives a continuation, which `socket` hands back in the place of the flags.

-spec send(socket(), binary(), term(), reference()) -> sent().
send(Socket, Data, Flags, Handle) when is_list(Flags) ->
    ?CHECKED(send(Socket, Data, clause_socket_transfer:envelope(#{}, Flags), Handle));
send(Socket, Data, Envelope, Handle) ->
    clause_socket_transfer:send(Socket, Data, Envelope, Handle).

-spec sendto(socket(), binary(), term(), list(), reference()) -> sent().
sendto(Socket, Data, To, Flags, Handle) ->
    ?CHECKED(sendto(Socket, Data, clause_socket_transfer:envelope(#{addr => To}, Flags), Handle)).

-spec sendto(socket(), binary(), term(), reference()) -> sent().
sendto(Socket, Data, Envelope, Handle) -> clause_socket_transfer:send(Socket, Data, Envelope, Handle).

-spec sendmsg(socket(), map(), list(), reference(), term()) -> sent().
sendmsg(Socket, Message, Flags, Handle, Pieces) ->
    ?CHECKED(sendmsg(Socket, Pieces, clause_socket_transfer:envelope(Message, Flags), Handle)).

-spec sendmsg(socket(), term(), term(), reference()) -> sent().
sendmsg(Socket, Pieces, Envelope, Handle) ->
    ?CHECKED(clause_socket_transfer:send_pieces(Socket, Pieces, Envelope, Handle)).

-spec sendv(socket(), term(), reference()) -> sent().
sendv(Socket, Pieces, Handle) -> sendmsg(Socket, #{}, [], Handle, Pieces).

-spec sendmmsg(socket(), [map()], list(), reference()) -> term().
sendmmsg(Socket, Messages, Flags, Handle) ->
    ?CHECKED(clause_socket_transfer:send_messages(Socket, Messages, Flags, Handle)).

-spec sendfile(socket(), file:fd(), integer(), non_neg_integer(), reference()) -> term().
sendfile(Socket, File, Offset, Count, Handle) -> clause_socket_transfer:send_file(Socket, File, Offset, Count, Handle).

-spec sendfile(socket(), integer(), non_neg_integer(), reference()) -> term().
sendfile(Socket, Offset, Count, Handle) ->
    case clause_socket_handle:get_setting(Socket, file, none) of
        {ok, none} -> error({invalid, state});
        {ok, File} -> sendfile(Socket, File, Offset, Count, Handle);
        Error -> Error
    end.

%% What is left of a list of binaries after that many bytes.
-spec rest_iov(non_neg_integer(), [binary()]) -> [binary()].
rest_iov(0, []) -> [];
rest_iov(Count, [First | Rest]) when Count < byte_size(First) -> [element(2, split_binary(First, Count)) | Rest];
rest_iov(Count, [First | Rest]) -> rest_iov(Count - byte_size(First), Rest).

-spec recv(socket(), non_neg_integer(), list(), handle()) -> received().
recv(Socket, Length, Flags, Handle) -> ?CHECKED(clause_socket_transfer:recv(Socket, Length, Flags, Handle)).

-spec recvfrom(socket(), non_neg_integer(), list(), handle()) -> received().
recvfrom(Socket, Size, Flags, Handle) -> ?CHECKED(clause_socket_transfer:recv_from(Socket, Size, Flags, Handle)).

-spec recvmsg(socket(), non_neg_integer(), non_neg_integer(), list(), handle()) -> received().
recvmsg(Socket, Size, ControlSize, Flags, Handle) ->
    ?CHECKED(clause_socket_transfer:recv_message(Socket, {Size, ControlSize}, Flags, Handle)).

-spec recvmmsg(socket(), pos_integer(), non_neg_integer(), non_neg_integer(), list(), handle()) -> received().
recvmmsg(Socket, Most, Size, ControlSize, Flags, Handle) ->
    ?CHECKED(clause_socket_transfer:recv_messages(Socket, Most, {Size, ControlSize}, Flags, Handle)).

%%% Options and requests

-spec setopt(socket(), term(), term()) -> status().
setopt(Socket, Option, Value) -> ?CHECKED(clause_socket_options:set(Socket, Option, Value)).

-spec setopt_native(socket(), term(), term()) -> status().
setopt_native(Socket, Option, Value) -> ?CHECKED(clause_socket_options:set_native(Socket, Option, Value)).

-spec getopt(socket(), term()) -> result(term()).
getopt(Socket, Option) -> ?CHECKED(clause_socket_options:get(Socket, Option)).

%% Only options of SCTP take an argument.
-spec getopt(socket(), term(), term()) -> {error, term()}.
getopt(_, Option, _) -> {error, {invalid, {socket_option, Option}}}.

-spec getopt_native(socket(), term(), term()) -> result(term()).
getopt_native(Socket, Option, Form) -> ?CHECKED(clause_socket_options:get_native(Socket, Option, Form)).

-spec ioctl(socket(), atom()) -> result(term()).
ioctl(Socket, gifconf) ->
    case {clause_socket_handle:identify(Socket), clause_interfaces:entries(<<>>)} of
        {{ok, _}, {ok, All}} -> {ok, [maps:with([name, addr], Entry) || #{addr := #{family := inet}} = Entry <- All]};
        {{ok, _}, Error} -> Error;
        {Error, _} -> Error
    end;
ioctl(Socket, Request) ->
    case ?CHECKED(clause_socket_system:control(Socket, request(Request), <<>>)) of
        {ok, <<Number:32/native, _/binary>>} when Request =:= atmark -> {ok, Number =/= 0};
        {ok, <<Number:32/native, _/binary>>} -> {ok, Number};
        Error -> Error
    end.

-spec ioctl(socket(), atom(), term()) -> result(term()).
ioctl(Socket, Request, Interface) -> ?CHECKED(clause_interfaces:read(Socket, request(Request), Interface)).

-spec ioctl(socket(), atom(), string(), term()) -> status().
ioctl(Socket, Request, Name, Value) -> ?CHECKED(clause_interfaces:write(Socket, request(Request), Name, Value)).

request(Name) ->
    _ = number(ioctl_request, request, Name),
    Name.

%%% Information

-spec info() -> map().
info() ->
    Defaults = maps:from_list([{Key, default(Key)} || Key <- [debug, socket_debug, use_registry]]),
    Kinds = [maps:with([domain, type, protocol], info(Socket)) || {_, Socket} <- socket_registry:which_sockets(true)],
    Count = fun(Key, Value) -> length([Kind || Kind <- Kinds, map_get(Key, Kind) =:= Value]) end,
    Counters = #{
        num_sockets => length(Kinds),
        num_dinet => Count(domain, inet),
        num_dinet6 => Count(domain, inet6),
        num_dlocal => Count(domain, local),
        num_tstreams => Count(type, stream),
        num_tdgrams => Count(type, dgram),
        num_tseqpkgs => Count(type, seqpacket),
        num_pip => Count(protocol, ip),
        num_ptcp => Count(protocol, tcp),
        num_pudp => Count(protocol, udp),
        num_psctp => Count(protocol, sctp),
        num_cnt_bits => 64
    },
    MostPieces = clause_socket_transfer:most_pieces(),
    Defaults#{iow => false, eei => false, iov_max => MostPieces, counters => Counters, io_backend => #{name => essio}}.

-spec info(socket()) -> map().
info(Socket) ->
    {[Domain, Type, Protocol, Origin, IsBound, IsListening, IsConnected], [Reading, Writing, Accepting, Connecting]} =
        clause_socket_handle:describe(Socket, [domain, type, protocol, ctype, bound, listening, connected]),
    [Readers, _, ReadWaits | _] = Reading,
    [Writers, _, WriteWaits | _] = Writing,
    [Acceptors, AcceptTries, AcceptWaits, AcceptFailures, Accepted | _] = Accepting,
    [Connectors, _, ConnectWaits | _] = Connecting,
    {Owner, Ended} =
        case clause_socket_handle:identify(Socket) of
            {ok, {Pid, _}} -> {Pid, []};
            {error, closed} -> {undefined, [closing, closed]}
        end,
    ReadStates = [
        {bound, IsBound}, {listening, IsListening}, {accepting, Acceptors > 0}, {selected, ReadWaits + AcceptWaits > 0}
    ],
    WriteStates = [{connecting, Connectors > 0}, {connected, IsConnected}, {selected, WriteWaits + ConnectWaits > 0}],
    Counters =
        lists:zip([read_tries, read_waits, read_fails, read_pkg, read_byte, read_pkg_max], tl(Reading)) ++
            lists:zip([write_tries, write_waits, write_fails, write_pkg, write_byte, write_pkg_max], tl(Writing)) ++
            [{acc_tries, AcceptTries}, {acc_waits, AcceptWaits}, {acc_fails, AcceptFailures}, {acc_success, Accepted}],
    #{
        domain => Domain,
        type => Type,
        protocol => Protocol,
        owner => Owner,
        ctype => Origin,
        counters => maps:from_list(Counters),
        num_readers => Readers,
        num_writers => Writers,
        num_acceptors => Acceptors,
        rstates => [State || {State, true} <- ReadStates] ++ Ended,
        wstates => [State || {State, true} <- WriteStates] ++ Ended
    }.

%% The two flags are kept, but there is nothing to print.
-spec debug(boolean()) -> ok.
debug(IsOn) -> persistent_term:put({?MODULE, debug}, IsOn).

-spec socket_debug(boolean()) -> ok.
socket_debug(IsOn) -> persistent_term:put({?MODULE, socket_debug}, IsOn).

-spec use_registry(boolean()) -> ok.
use_registry(IsOn) -> persistent_term:put({?MODULE, use_registry}, IsOn).

default(use_registry) ->
    persistent_term:get({?MODULE, use_registry}, os:getenv("ESOCK_USE_SOCKET_REGISTRY") =/= "false");
default(Key) ->
    persistent_term:get({?MODULE, Key}, false).

-spec supports() -> [{atom(), boolean()}].
supports() -> [{sctp, false}, {ipv6, true}, {local, true}, {netns, true}, {sendfile, true}].

-spec supports(term()) -> [{term(), boolean()}].
supports(Table) ->
    [{Key, Value =/= undefined} || lists:member(Table, ?TABLES), {Key, Value} <- table(Table), not is_integer(Key)].

-spec supports(term(), term()) -> [{atom(), boolean()}].
supports(options, Level) -> [{Name, IsSupported} || {{Own, Name}, IsSupported} <- supports(options), Own =:= Level];
supports(_, _) -> [].

-spec is_supported(term()) -> boolean().
is_supported(Key) -> lists:member(Key, ?TABLES) orelse lists:member({Key, true}, supports()).

-spec is_supported(term(), term()) -> boolean().
is_supported(options, Option) -> clause_socket_options:is_supported(Option);
is_supported(Table, Key) -> lists:member({Key, true}, supports(Table)).

-spec p_get(atom()) -> map() | ok.
p_get(load_nif_result) -> ok;
p_get(Table) -> maps:from_list(table(Table)).

table(ioctl_requests) ->
    clause_socket_system:constants(request);
table(ioctl_flags) ->
    clause_socket_system:constants(interface_flag);
table(msg_flags) ->
    clause_socket_system:constants(message_flag);
table(options) ->
    clause_socket_options:table();
table(protocols) ->
    Protocols = clause_socket_system:protocols(),
    ByNumber = maps:groups_from_list(fun({_, Number}) -> Number end, fun({Name, _}) -> Name end, Protocols),
    Protocols ++ maps:to_list(ByNumber).
