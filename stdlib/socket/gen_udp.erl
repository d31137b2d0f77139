%% stdlib/socket/gen_udp.erl: datagram sockets, over UDP or in the Unix domain.
-module(gen_udp).

-export([open/1, open/2, fdopen/2, connect/2, connect/3, close/1, controlling_process/2]).
-export([send/2, send/3, send/4, send/5, recv/2, recv/3]).

-export_type([socket/0, option/0, option_name/0, open_option/0]).

-type socket() :: inet:socket().
-type option() :: inet:socket_setopt().
-type option_name() :: inet:socket_getopt().
-type open_option() :: option() | inet:address_family().
-type host() :: inet:socket_address() | inet:hostname() | map().
-type destination() :: {host(), inet:port_number()} | inet:family_address() | map().
-type status() :: ok | {error, atom()}.

-spec open(inet:port_number()) -> {ok, socket()} | {error, atom()}.
open(Port) ->
    open(Port, []).

%% With -1, inet_res asks for a port that is hard to guess. Linux picks free ports at random.
-spec open(inet:port_number() | -1, [open_option()]) -> {ok, socket()} | {error, atom()}.
open(-1, Options) ->
    open(0, Options);
open(Port, Options) ->
    clause_socket:open(datagram, clause_socket_plan:make(Options, Port, inet)).

-spec fdopen(non_neg_integer(), [open_option()]) -> {ok, socket()} | {error, atom()}.
fdopen(Descriptor, Options) ->
    open(0, [{fd, Descriptor} | Options]).

-spec connect(socket(), destination()) -> status().
connect(Socket, Destination) ->
    connect(Socket, Destination, 0).

-spec connect(socket(), host() | destination(), inet:port_number() | atom()) -> status().
connect(Socket, Host, Port) when is_port(Socket) ->
    with_address(Socket, Host, Port, fun(Address) -> clause_socket:connect(Socket, Address, infinity) end).

-spec send(socket(), iodata()) -> status().
send(Socket, Data) when is_port(Socket) ->
    clause_socket:send_datagram(Socket, none, [], Data).

-spec send(socket(), destination(), iodata()) -> status().
send(Socket, Destination, Data) ->
    send(Socket, Destination, [], Data).

-spec send(socket(), host() | destination(), inet:port_number() | atom() | inet:ancillary_data(), iodata()) -> status().
send(Socket, {Host, Port}, Ancillary, Data) when is_list(Ancillary), is_integer(Port) ->
    send(Socket, Host, Port, Ancillary, Data);
send(Socket, Destination, Ancillary, Data) when is_list(Ancillary) ->
    send(Socket, Destination, 0, Ancillary, Data);
send(Socket, Host, Port, Data) ->
    send(Socket, Host, Port, [], Data).

-spec send(socket(), host() | destination(), inet:port_number() | atom(), inet:ancillary_data(), iodata()) -> status().
send(Socket, Host, Port, Ancillary, Data) when is_port(Socket) ->
    with_address(Socket, Host, Port, fun(Address) -> clause_socket:send_datagram(Socket, Address, Ancillary, Data) end).

with_address(Socket, Host, Port, Use) ->
    case clause_resolver:endpoints(Host, Port, {udp, family(Socket, Host)}, infinity) of
        {ok, [Address | _]} -> Use(Address);
        Error -> Error
    end.

%% A name is looked up in the socket's own family.
family(Socket, Host) when is_atom(Host); is_list(Host) ->
    case clause_socket:name(Socket, false) of
        {ok, Own} -> clause_socket_plan:family(Own);
        {error, _} -> inet
    end;
family(_, Host) ->
    clause_socket_plan:family(Host).

-spec recv(socket(), non_neg_integer()) -> {ok, tuple()} | {error, atom()}.
recv(Socket, Length) ->
    recv(Socket, Length, infinity).

-spec recv(socket(), non_neg_integer(), timeout()) -> {ok, tuple()} | {error, atom()}.
recv(Socket, Length, Timeout) when is_port(Socket), is_integer(Length), Length >= 0 ->
    clause_socket:recv(Socket, Length, Timeout).

-spec close(socket()) -> ok.
close(Socket) ->
    clause_socket:close(Socket).

-spec controlling_process(socket(), pid()) -> status().
controlling_process(Socket, Heir) ->
    clause_socket:hand_over(Socket, Heir).
