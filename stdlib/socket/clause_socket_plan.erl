%% stdlib/socket/clause_socket_plan.erl: sorts the options of listen, connect and open into those that say which socket
%% to make and where to bind it, and those that inet:setopts/2 takes. Anything malformed exits with badarg.
-module(clause_socket_plan).

-export([make/3, address/2, family/1, module/3]).

-export_type([plan/0]).

-type plan() :: #{
    family := inet:address_family(),
    address := clause_socket:address(),
    backlog := non_neg_integer(),
    options := list(),
    descriptor => non_neg_integer()
}.

-define(DEFAULT_BACKLOG, 5).
-define(LARGEST_BACKLOG, 16#ffff).
-define(IS_PORT_NUMBER(P), (is_integer(P) andalso P >= 0 andalso P =< 65535)).

%% Port is the one to bind to, or `none` if the socket need not be bound. The family is the default's unless the
%% options name one, or give an address.
-spec make(list(), inet:port_number() | none, inet:address_family()) -> plan().
make(Options, Port, DefaultFamily) when is_list(Options) ->
    Given = lists:foldl(fun sort/2, #{port => Port, backlog => ?DEFAULT_BACKLOG, options => []}, Options),
    Family = choose_family(Given, DefaultFamily),
    Plan = maps:with([backlog, descriptor], Given),
    Plan#{family => Family, address => local_address(Given, Family), options => lists:reverse(map_get(options, Given))};
make(_, _, _) ->
    exit(badarg).

sort(Family, Given) when Family =:= inet; Family =:= inet6; Family =:= local -> Given#{family => Family};
sort({Key, Host}, Given) when Key =:= ip; Key =:= ifaddr -> Given#{host => Host};
sort({port, Port}, Given) -> Given#{port => Port};
sort({backlog, Count}, Given) when is_integer(Count) -> Given#{backlog => backlog(Count)};
sort({protocol, tcp}, Given) -> Given;
sort({fd, -1}, Given) -> Given;
sort({fd, Number}, Given) when is_integer(Number), Number >= 0 -> Given#{descriptor => Number};
sort({inet_backend, Backend}, Given) when Backend =:= inet; Backend =:= socket -> Given;
sort({Key, Module}, Given) when Key =:= tcp_module; Key =:= udp_module -> Given#{family => module_family(Module)};
sort({raw, {Level, Number, Value}}, Given) -> sort({raw, Level, Number, Value}, Given);
sort(Option, #{options := Options} = Given) -> Given#{options := [Option | Options]}.

backlog(Count) when Count < 0 -> ?LARGEST_BACKLOG;
backlog(Count) -> min(Count, ?LARGEST_BACKLOG).

module_family(Module) when Module =:= inet_tcp; Module =:= inet_udp -> inet;
module_family(Module) when Module =:= inet6_tcp; Module =:= inet6_udp -> inet6;
module_family(Module) when Module =:= local_tcp; Module =:= local_udp -> local;
module_family(_) -> exit(badarg).

choose_family(#{family := Family}, _) -> Family;
choose_family(#{host := Host}, Default) when is_atom(Host) -> Default;
choose_family(#{host := Host}, _) -> family(Host);
choose_family(#{}, Default) -> Default.

local_address(#{descriptor := _} = Given, _) when not is_map_key(host, Given) -> none;
local_address(#{host := Host, port := none} = Given, Family) when Host =/= any ->
    local_address(Given#{port := 0}, Family);
local_address(#{port := none}, _) -> none;
local_address(#{port := Port}, _) when not ?IS_PORT_NUMBER(Port) -> exit(badarg);
local_address(#{host := Host, port := Port}, Family) when is_atom(Host) -> address({Family, Host}, Port);
local_address(#{host := Host, port := Port}, Family) ->
    family(Host) =:= Family orelse exit(badarg),
    address(Host, Port);
local_address(#{}, local) -> none;
local_address(#{port := Port}, Family) -> address({Family, any}, Port).

%% The name of OTP's module for such a socket, and the options without those that chose it.
-spec module(tcp | udp, list(), Peer :: term()) -> {module(), list()}.
module(Protocol, Options, Peer) ->
    Key = map_get(Protocol, #{tcp => tcp_module, udp => udp_module}),
    {Families, Rest} = lists:partition(fun(Option) -> lists:member(Option, [inet, inet6, local]) end, Options),
    Named = [Module || {Name, Module} <- Options, Name =:= Key],
    Hosts = [Host || {Name, Host} <- Options, Name =:= ip orelse Name =:= ifaddr],
    [Family | _] = Families ++ [family(lists:last([Peer | Hosts]))],
    Default = list_to_atom(lists:concat([Family, "_", Protocol])),
    {lists:last([Default | Named]), proplists:delete(Key, Rest)}.

%% The family of an address in any of its forms; `inet` for a name.
-spec family(term()) -> inet:address_family().
family(#{family := Family}) -> Family;
family({Family, _}) when Family =:= inet; Family =:= inet6; Family =:= local -> Family;
family({Host, Port}) when is_integer(Port) -> family(Host);
family(Host) when tuple_size(Host) =:= 8 -> inet6;
family(_) -> inet.

%% An address in any form but a name, as the builtins take it. A port within the address wins unless it is zero.
-spec address(term(), term()) -> clause_socket:address().
address({local, Path}, _) when is_binary(Path) ->
    {local, Path};
address({local, Path}, _) when is_list(Path) ->
    address({local, unicode:characters_to_binary(Path)}, 0);
address(#{family := local, path := Path}, _) ->
    address({local, Path}, 0);
address(#{family := Family} = Parts, Port) when Family =:= inet; Family =:= inet6 ->
    {Ip, Number} = address({Family, {maps:get(addr, Parts, any), maps:get(port, Parts, 0)}}, Port),
    {Ip, Number, maps:get(scope_id, Parts, 0)};
address({Family, {Host, Own}}, Port) when Family =:= inet; Family =:= inet6 ->
    address({inet:translate_ip(Host, Family), Own}, Port);
address({Family, Host}, Port) when Family =:= inet; Family =:= inet6 ->
    address(inet:translate_ip(Host, Family), Port);
address({Ip, 0}, Port) when is_tuple(Ip) ->
    address(Ip, Port);
address({Ip, Own}, _) when is_tuple(Ip) ->
    address(Ip, Own);
address(Ip, Port) ->
    inet:is_ip_address(Ip) andalso ?IS_PORT_NUMBER(Port) orelse exit(badarg),
    {Ip, Port}.
