%% stdlib/socket/inet.erl: options and figures of sockets, addresses, and name lookup.
-module(inet).

-export([setopts/2, getopts/2, options/0, peername/1, peernames/1, sockname/1, socknames/1, port/1, getfd/1]).
-export([getstat/1, getstat/2, stats/0, info/1, i/0, i/1, i/2, socket_to_list/1, monitor/1, cancel_monitor/1]).
-export([send/2, close/1, tcp_close/1, udp_close/1, tcp_controlling_process/2, udp_controlling_process/2]).
-export([gethostname/0, gethostname/1, gethostbyname/1, gethostbyname/2, gethostbyname/3]).
-export([gethostbyaddr/1, gethostbyaddr/2, getaddr/2, getaddr/3, getaddrs/2, getaddrs/3, ip/1]).
-export([getservbyname/2, getservbyport/2, getifaddrs/0, getifaddrs/1, getif/0, getiflist/0, ifget/2]).
-export([parse_address/1, parse_address/2, parse_strict_address/1, parse_strict_address/2]).
-export([parse_ipv4_address/1, parse_ipv6_address/1, parse_ipv4strict_address/1, parse_ipv6strict_address/1]).
-export([is_ip_address/1, is_ipv4_address/1, is_ipv6_address/1, ntoa/1, ipv4_mapped_ipv6_address/1, translate_ip/2]).
-export([format_error/1, inet_backend/0, get_rc/0]).
%% For OTP's own libraries.
-export([tcp_module/1, tcp_module/2, udp_module/1, udp_module/2, gen_tcp_module/1, gen_udp_module/1]).
-export([start_timer/1, timeout/1, timeout/2, stop_timer/1]).
-export([getaddr_tm/3, getaddrs_tm/3, gethostbyname_tm/3, gethostbyaddr_tm/2]).

-export_type([
    address_family/0, ancillary_data/0, family_address/0, hostent/0, hostname/0, ip4_address/0, ip6_address/0,
    ip_address/0, local_address/0, port_number/0, posix/0, returned_non_ip_address/0, socket/0, socket_address/0,
    socket_getopt/0, socket_setopt/0, stat_option/0
]).

-include_lib("kernel/include/inet.hrl").

-type socket() :: port().
-type address_family() :: inet | inet6 | local.
-type hostname() :: atom() | string().
-type hostent() :: #hostent{}.
-type port_number() :: 0..65535.
-type ip4_address() :: {byte(), byte(), byte(), byte()}.
-type word() :: 0..65535.
-type ip6_address() :: {word(), word(), word(), word(), word(), word(), word(), word()}.
-type ip_address() :: ip4_address() | ip6_address().
-type local_address() :: {local, binary() | string()}.
-type returned_non_ip_address() :: {local | unspec, binary()}.
-type family_address() :: {inet | inet6, {ip_address() | any | loopback, port_number()}} | local_address().
-type socket_address() :: ip_address() | any | loopback | local_address().
-type ancillary_data() :: [{tos | tclass | ttl, byte()}].
-type socket_setopt() :: binary | list | {atom(), term()} | {raw, non_neg_integer(), non_neg_integer(), binary()}.
-type socket_getopt() :: atom() | {raw, non_neg_integer(), non_neg_integer(), non_neg_integer() | binary()}.
-type stat_option() ::
    recv_oct | recv_cnt | recv_max | recv_avg | recv_dvi | send_oct | send_cnt | send_max | send_avg | send_pend.
-type posix() :: atom().
-type name() :: {ip_address(), port_number()} | returned_non_ip_address().
-type timer() :: reference() | false.
-type result(Value) :: {ok, Value} | {error, posix()}.

-define(IS_FAMILY(F), (F =:= inet orelse F =:= inet6)).

%%% Sockets

%% Of two settings of one option the first wins, although it is the last when a socket is opened.
-spec setopts(socket(), [socket_setopt()]) -> ok | {error, posix()}.
setopts(Socket, Options) when is_port(Socket), length(Options) > 1 ->
    clause_socket:set_options(Socket, lists:reverse(Options));
setopts(Socket, Options) when is_port(Socket) ->
    clause_socket:set_options(Socket, Options).

-spec getopts(socket(), [socket_getopt()]) -> result([tuple()]).
getopts(Socket, Names) when is_port(Socket) -> clause_socket:get_options(Socket, Names).

-spec options() -> [atom(), ...].
options() ->
    [
        tos, tclass, priority, reuseaddr, keepalive, dontroute, linger, broadcast, sndbuf, recbuf, nodelay, ipv6_v6only,
        buffer, header, active, packet, deliver, mode, multicast_if, multicast_ttl, multicast_loop, exit_on_close,
        high_watermark, low_watermark, high_msgq_watermark, low_msgq_watermark, send_timeout, send_timeout_close,
        show_econnreset
    ].

-spec peername(socket()) -> result(name()).
peername(Socket) when is_port(Socket) -> clause_socket:name(Socket, true).

-spec sockname(socket()) -> result(name()).
sockname(Socket) when is_port(Socket) -> clause_socket:name(Socket, false).

-spec peernames(socket()) -> result([name()]).
peernames(Socket) -> map_result(fun(Name) -> [Name] end, peername(Socket)).

-spec socknames(socket()) -> result([name()]).
socknames(Socket) -> map_result(fun(Name) -> [Name] end, sockname(Socket)).

-spec port(socket()) -> result(port_number() | binary()).
port(Socket) -> map_result(fun({_, Port}) -> Port end, sockname(Socket)).

-spec getfd(socket()) -> result(integer()).
getfd(Socket) -> map_result(fun(Figures) -> element(1, Figures) end, clause_socket:figures(Socket)).

map_result(Fun, {ok, Value}) -> {ok, Fun(Value)};
map_result(_, Error) -> Error.

-spec stats() -> [stat_option(), ...].
stats() -> [recv_oct, recv_cnt, recv_max, recv_avg, recv_dvi, send_oct, send_cnt, send_max, send_avg, send_pend].

-spec getstat(socket()) -> result([{stat_option(), integer()}]).
getstat(Socket) -> getstat(Socket, stats()).

-spec getstat(socket(), [stat_option()]) -> result([{stat_option(), integer()}]).
getstat(Socket, Names) when is_port(Socket) ->
    case lists:all(fun(Name) -> lists:member(Name, stats()) end, Names) of
        true -> map_result(fun(Figures) -> counters(Names, Figures) end, clause_socket:figures(Socket));
        false -> {error, einval}
    end.

counters(Names, Figures) -> [{Name, counter(Name, Figures)} || Name <- Names].

counter(recv_oct, {_, _, {Bytes, _, _, _}, _, _}) -> Bytes;
counter(recv_cnt, {_, _, {_, Packets, _, _}, _, _}) -> Packets;
counter(recv_max, {_, _, {_, _, Largest, _}, _, _}) -> Largest;
counter(recv_avg, {_, _, {Bytes, Packets, _, _}, _, _}) -> Bytes div max(1, Packets);
counter(recv_dvi, {_, _, {_, Packets, _, Deviations}, _, _}) -> Deviations div max(1, Packets);
counter(send_oct, {_, _, _, {Bytes, _, _, _}, _}) -> Bytes;
counter(send_cnt, {_, _, _, {_, Packets, _, _}, _}) -> Packets;
counter(send_max, {_, _, _, {_, _, Largest, _}, _}) -> Largest;
counter(send_avg, {_, _, _, {Bytes, Packets, _, _}, _}) -> Bytes div max(1, Packets);
counter(send_pend, {_, _, _, _, Queued}) -> Queued.

-spec info(socket()) -> map().
info(Socket) when is_port(Socket) ->
    Items = [erlang:port_info(Socket, Item) || Item <- [connected, input, output, links, memory, monitors]],
    case {lists:member(undefined, Items), clause_socket:figures(Socket)} of
        {false, {ok, Figures}} ->
            [{connected, Owner} | Others] = Items,
            Counters = maps:from_list(counters(stats(), Figures)),
            maps:from_list([{owner, Owner}, {counters, Counters}, {states, states(Socket, Figures)} | Others]);
        _ ->
            #{states => [closed]}
    end.

states(_, {-1, _, _, _, _}) -> [closed];
states(_, {_, true, _, _, _}) -> [listen, open];
states(Socket, _) -> [connected || element(1, peername(Socket)) =:= ok] ++ [open].

-spec i() -> ok.
i() -> i(show_ports).

-spec i(show_ports | tcp | udp | sctp | [atom()]) -> ok.
i(Columns) when Columns =:= show_ports; is_list(Columns) ->
    i(tcp, Columns),
    i(udp, Columns);
i(Protocol) ->
    i(Protocol, show_ports).

-spec i(tcp | udp | sctp, show_ports | [atom()]) -> ok.
i(Protocol, Columns) -> clause_socket_table:print(Protocol, Columns).

-spec socket_to_list(socket()) -> string().
socket_to_list(Socket) -> port_to_list(Socket).

-spec monitor(socket()) -> reference().
monitor(Socket) when is_port(Socket) -> erlang:monitor(port, Socket).

-spec cancel_monitor(reference()) -> boolean().
cancel_monitor(Monitor) -> demonitor(Monitor, [info]).

-spec send(socket(), iodata()) -> ok | {error, posix()}.
send(Socket, Data) -> gen_tcp:send(Socket, Data).

-spec close(socket()) -> ok.
close(Socket) -> clause_socket:close(Socket).

-spec tcp_close(socket()) -> ok.
tcp_close(Socket) -> close(Socket).

-spec udp_close(socket()) -> ok.
udp_close(Socket) -> close(Socket).

-spec tcp_controlling_process(socket(), pid()) -> ok | {error, posix()}.
tcp_controlling_process(Socket, Heir) -> clause_socket:hand_over(Socket, Heir).

-spec udp_controlling_process(socket(), pid()) -> ok | {error, posix()}.
udp_controlling_process(Socket, Heir) -> clause_socket:hand_over(Socket, Heir).

-spec inet_backend() -> inet.
inet_backend() -> inet.

-spec format_error(term()) -> string().
format_error(exbadport) -> "invalid port state";
format_error(exbadseq) -> "bad command sequence";
format_error(system_limit) -> "a system limit was hit, probably not enough ports";
format_error(Reason) -> erl_posix_msg:message(Reason).

%%% Names

-spec get_rc() -> [tuple()].
get_rc() -> inet_db:get_rc().

%% Without the domain.
-spec gethostname() -> {ok, string()}.
gethostname() -> {ok, lists:takewhile(fun(Character) -> Character =/= $. end, clause_resolver:host_name())}.

-spec gethostname(socket()) -> {ok, string()}.
gethostname(_Socket) -> {ok, clause_resolver:host_name()}.

-spec gethostbyname(hostname()) -> result(hostent()).
gethostbyname(Name) -> gethostbyname(Name, inet).

-spec gethostbyname(hostname(), inet | inet6) -> result(hostent()).
gethostbyname(Name, Family) -> gethostbyname(Name, Family, infinity).

-spec gethostbyname(hostname(), inet | inet6, timeout()) -> result(hostent()).
gethostbyname(Name, Family, Timeout) when ?IS_FAMILY(Family) ->
    case clause_resolver:host(Name, Family, Timeout) of
        {ok, Canonical, Ips} -> {ok, host_entry(Canonical, Ips)};
        Error -> Error
    end;
gethostbyname(_, _, _) ->
    {error, einval}.

-spec gethostbyaddr(string() | ip_address()) -> result(hostent()).
gethostbyaddr(Address) -> gethostbyaddr(Address, infinity).

-spec gethostbyaddr(string() | ip_address(), timeout()) -> result(hostent()).
gethostbyaddr(Text, Timeout) when is_list(Text) ->
    case parse_address(Text) of
        {ok, Ip} -> gethostbyaddr(Ip, Timeout);
        Error -> Error
    end;
gethostbyaddr(Ip, Timeout) ->
    map_result(fun(Name) -> host_entry(Name, [Ip]) end, clause_resolver:host_by_address(Ip, Timeout)).

host_entry(Name, [{_, _, _, _} | _] = Ips) ->
    #hostent{h_name = Name, h_addrtype = inet, h_length = 4, h_addr_list = Ips};
host_entry(Name, Ips) ->
    #hostent{h_name = Name, h_addrtype = inet6, h_length = 16, h_addr_list = Ips}.

-spec getaddr(hostname() | ip_address(), address_family()) -> result(ip_address()).
getaddr(Host, Family) -> getaddr(Host, Family, infinity).

-spec getaddr(hostname() | ip_address(), address_family(), timeout()) -> result(ip_address()).
getaddr(Host, Family, Timeout) -> map_result(fun erlang:hd/1, getaddrs(Host, Family, Timeout)).

-spec getaddrs(hostname() | ip_address(), address_family()) -> result([ip_address()]).
getaddrs(Host, Family) -> getaddrs(Host, Family, infinity).

-spec getaddrs(hostname() | ip_address(), address_family(), timeout()) -> result([ip_address()]).
getaddrs(Ip, Family, _) when is_tuple(Ip) ->
    case is_ip_address(Ip) andalso clause_socket_plan:family(Ip) of
        false -> {error, einval};
        Family -> {ok, [Ip]};
        _ -> {error, eafnosupport}
    end;
getaddrs(Name, Family, Timeout) when ?IS_FAMILY(Family) ->
    map_result(fun(#hostent{h_addr_list = Ips}) -> Ips end, gethostbyname(Name, Family, Timeout));
getaddrs(_, _, _) ->
    {error, einval}.

-spec ip(hostname() | ip_address()) -> result(ip_address()).
ip(Host) -> getaddr(Host, inet).

-spec getservbyname(atom() | string(), atom() | string()) -> result(port_number()).
getservbyname(Name, Protocol) when is_atom(Name) -> getservbyname(atom_to_list(Name), Protocol);
getservbyname(Name, Protocol) when is_list(Name) -> for_protocol(fun clause_resolver:find_service/2, Name, Protocol).

-spec getservbyport(port_number(), atom() | string()) -> result(string()).
getservbyport(Port, _) when Port < 0; Port > 65535 -> {error, einval};
getservbyport(Port, Protocol) -> for_protocol(fun clause_resolver:find_service_name/2, Port, Protocol).

for_protocol(Find, Service, Protocol) when Protocol =:= tcp; Protocol =:= "tcp" -> Find(Service, false);
for_protocol(Find, Service, Protocol) when Protocol =:= udp; Protocol =:= "udp" -> Find(Service, true);
for_protocol(_, _, _) -> {error, einval}.

%%% Interfaces

-spec getifaddrs() -> result([{string(), [tuple()]}]).
getifaddrs() -> clause_resolver:interfaces().

%% Other network namespaces are not supported.
-spec getifaddrs(socket() | list()) -> result([{string(), [tuple()]}]).
getifaddrs(Source) when is_port(Source); Source =:= [] -> getifaddrs();
getifaddrs(_) -> {error, einval}.

-spec getiflist() -> result([string()]).
getiflist() -> map_result(fun(Interfaces) -> [Name || {Name, _} <- Interfaces] end, getifaddrs()).

-spec ifget(string() | atom(), [atom()]) -> result([tuple()]).
ifget(Name, Keys) when is_atom(Name) ->
    ifget(atom_to_list(Name), Keys);
ifget(Name, Keys) ->
    Select = fun(Interfaces) ->
        Options = proplists:get_value(Name, Interfaces, []),
        [Option || Key <- Keys, {_, _} = Option <- [lists:keyfind(Key, 1, Options)]]
    end,
    map_result(Select, getifaddrs()).

-spec getif() -> result([{ip4_address(), ip4_address(), ip4_address()}]).
getif() ->
    Select = fun(All) -> lists:reverse([Entry || {_, Options} <- All, Entry <- ipv4_entries(Options)]) end,
    map_result(Select, getifaddrs()).

ipv4_entries([{addr, {_, _, _, _} = Ip}, {netmask, Mask}, {broadaddr, Broadcast} | Rest]) ->
    [{Ip, Broadcast, Mask} | ipv4_entries(Rest)];
ipv4_entries([{addr, {_, _, _, _} = Ip}, {netmask, Mask} | Rest]) ->
    [{Ip, {0, 0, 0, 0}, Mask} | ipv4_entries(Rest)];
ipv4_entries([_ | Rest]) ->
    ipv4_entries(Rest);
ipv4_entries([]) ->
    [].

%%% Addresses

-spec parse_address(string()) -> result(ip_address()).
parse_address(Text) -> inet_parse:address(Text).

-spec parse_address(string(), inet | inet6) -> result(ip_address()).
parse_address(Text, inet) -> parse_ipv4_address(Text);
parse_address(Text, inet6) -> parse_ipv6_address(Text).

-spec parse_strict_address(string()) -> result(ip_address()).
parse_strict_address(Text) -> inet_parse:strict_address(Text).

-spec parse_strict_address(string(), inet | inet6) -> result(ip_address()).
parse_strict_address(Text, inet) -> parse_ipv4strict_address(Text);
parse_strict_address(Text, inet6) -> parse_ipv6strict_address(Text).

-spec parse_ipv4_address(string()) -> result(ip4_address()).
parse_ipv4_address(Text) -> inet_parse:ipv4_address(Text).

-spec parse_ipv6_address(string()) -> result(ip6_address()).
parse_ipv6_address(Text) -> inet_parse:ipv6_address(Text).

-spec parse_ipv4strict_address(string()) -> result(ip4_address()).
parse_ipv4strict_address(Text) -> inet_parse:ipv4strict_address(Text).

-spec parse_ipv6strict_address(string()) -> result(ip6_address()).
parse_ipv6strict_address(Text) -> inet_parse:ipv6strict_address(Text).

-spec ntoa(term()) -> string() | {error, einval}.
ntoa(Ip) -> inet_parse:ntoa(Ip).

-spec is_ip_address(term()) -> boolean().
is_ip_address(Term) -> is_ipv4_address(Term) orelse is_ipv6_address(Term).

-spec is_ipv4_address(term()) -> boolean().
is_ipv4_address({A, B, C, D}) when (A bor B bor C bor D) bsr 8 =:= 0 -> true;
is_ipv4_address(_) -> false.

-spec is_ipv6_address(term()) -> boolean().
is_ipv6_address({A, B, C, D, E, F, G, H}) when (A bor B bor C bor D bor E bor F bor G bor H) bsr 16 =:= 0 -> true;
is_ipv6_address(_) -> false.

-spec ipv4_mapped_ipv6_address(ip_address()) -> ip_address().
ipv4_mapped_ipv6_address({A, B, C, D}) when (A bor B bor C bor D) bsr 8 =:= 0 ->
    {0, 0, 0, 0, 0, 16#ffff, A bsl 8 bor B, C bsl 8 bor D};
ipv4_mapped_ipv6_address({_, _, _, _, _, _, High, Low}) when (High bor Low) bsr 16 =:= 0 ->
    {High bsr 8, High band 255, Low bsr 8, Low band 255}.

-spec translate_ip(term(), address_family()) -> term().
translate_ip(any, inet) -> {0, 0, 0, 0};
translate_ip(loopback, inet) -> {127, 0, 0, 1};
translate_ip(broadcast, inet) -> {255, 255, 255, 255};
translate_ip(any, inet6) -> {0, 0, 0, 0, 0, 0, 0, 0};
translate_ip(loopback, inet6) -> {0, 0, 0, 0, 0, 0, 0, 1};
translate_ip(Other, _) -> Other.

%%% For OTP's own libraries

-spec tcp_module(list()) -> {module(), list()}.
tcp_module(Options) -> tcp_module(Options, undefined).

-spec tcp_module(list(), term()) -> {module(), list()}.
tcp_module(Options, Peer) -> clause_socket_plan:module(tcp, Options, Peer).

-spec udp_module(list()) -> {module(), list()}.
udp_module(Options) -> udp_module(Options, undefined).

-spec udp_module(list(), term()) -> {module(), list()}.
udp_module(Options, Peer) -> clause_socket_plan:module(udp, Options, Peer).

%% There is one backend, whichever is asked for.
-spec gen_tcp_module(list()) -> {gen_tcp, list()}.
gen_tcp_module(Options) -> {gen_tcp, without_backend(Options)}.

-spec gen_udp_module(list()) -> {gen_udp, list()}.
gen_udp_module(Options) -> {gen_udp, without_backend(Options)}.

without_backend([{inet_backend, _} | Options]) -> Options;
without_backend(Options) -> Options.

%% A time limit that several steps share.
-spec start_timer(timeout()) -> timer().
start_timer(infinity) -> false;
start_timer(Milliseconds) -> erlang:start_timer(Milliseconds, self(), inet).

-spec timeout(timer()) -> timeout().
timeout(false) ->
    infinity;
timeout(Timer) ->
    case erlang:read_timer(Timer) of
        false -> 0;
        Left -> Left
    end.

-spec timeout(timeout(), timer()) -> timeout().
timeout(Longest, Timer) -> min(Longest, timeout(Timer)).

-spec stop_timer(timer()) -> non_neg_integer() | false.
stop_timer(false) ->
    false;
stop_timer(Timer) ->
    Left = erlang:cancel_timer(Timer),
    receive
        {timeout, Timer, _} -> false
    after 0 -> Left
    end.

-spec getaddr_tm(hostname() | ip_address(), address_family(), timer()) -> result(ip_address()).
getaddr_tm(Host, Family, Timer) -> getaddr(Host, Family, timeout(Timer)).

-spec getaddrs_tm(hostname() | ip_address(), address_family(), timer()) -> result([ip_address()]).
getaddrs_tm(Host, Family, Timer) -> getaddrs(Host, Family, timeout(Timer)).

-spec gethostbyname_tm(hostname(), inet | inet6, timer()) -> result(hostent()).
gethostbyname_tm(Name, Family, Timer) -> gethostbyname(Name, Family, timeout(Timer)).

-spec gethostbyaddr_tm(string() | ip_address(), timer()) -> result(hostent()).
gethostbyaddr_tm(Address, Timer) -> gethostbyaddr(Address, timeout(Timer)).
