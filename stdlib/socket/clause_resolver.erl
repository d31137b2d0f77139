%% stdlib/socket/clause_resolver.erl: looks up hosts, services and interfaces, on the blocking pool.
-module(clause_resolver).

-export([host/3, host_by_address/2, endpoints/4, interfaces/0, start_settings/0]).
%% Builtins.
-export([find_host/2, find_host_name/1, find_service/2, find_service_name/2, host_name/0, interface_entries/0]).

-include_lib("kernel/include/inet.hrl").

%% Starts OTP's inet_db, which holds the settings of inet_res and the hosts that a program adds.
-spec start_settings() -> {ok, pid()}.
start_settings() ->
    {ok, Server} = gen_server:start_link({local, inet_db}, inet_db, [], []),
    [Host | Domain] = string:split(?MODULE:host_name(), "."),
    %% A host name that these refuse must not stop the service.
    _ = inet_db:set_hostname(Host),
    _ = inet_db:set_domain(lists:append(Domain)),
    ok = inet_db:set_lookup([native]),
    ok = inet_db:res_option(resolv_conf_name, "/etc/resolv.conf"),
    ok = inet_db:res_option(hosts_file_name, "/etc/hosts"),
    {ok, Server}.

%% A name that spells an address is not looked up.
-spec host(inet:hostname(), inet | inet6, timeout()) -> {ok, string(), [inet:ip_address(), ...]} | {error, atom()}.
host(Name, Family, Timeout) when is_atom(Name) ->
    host(atom_to_list(Name), Family, Timeout);
host(Name, Family, Timeout) ->
    case is_name(Name) andalso inet_parse:address(Name) of
        false -> {error, einval};
        {ok, Ip} when tuple_size(Ip) =:= 4, Family =:= inet; tuple_size(Ip) =:= 8, Family =:= inet6 -> {ok, Name, [Ip]};
        {ok, _} -> {error, nxdomain};
        {error, _} when Name =:= "" -> {error, nxdomain};
        {error, _} -> within(Timeout, fun() -> by_each_method(fun(Method) -> by_name(Method, Name, Family) end) end)
    end.

is_name([Character | Rest]) when is_integer(Character), Character > $\s, Character < $\d -> is_name(Rest);
is_name(Rest) -> Rest =:= [].

%% The C library is the only method, unless the program has chosen others with inet_db:set_lookup/1.
by_each_method(Lookup) ->
    case clause_services:is_started(inet_db) of
        true -> first_found(Lookup, inet_db:res_option(lookup));
        false -> Lookup(native)
    end.

first_found(_, []) ->
    {error, nxdomain};
first_found(Lookup, [Method | Others]) ->
    case Lookup(Method) of
        {error, _} when Others =/= [] -> first_found(Lookup, Others);
        Result -> Result
    end.

by_name(file, Name, Family) -> addresses_in(inet_hosts:gethostbyname(Name, Family));
by_name(dns, Name, Family) -> addresses_in(inet_res:gethostbyname(Name, Family));
by_name(_, Name, Family) -> find_named_host(Name, Family).

addresses_in({ok, #hostent{h_name = Name, h_addr_list = Ips}}) -> {ok, Name, Ips};
addresses_in(Error) -> Error.

%% This machine can be reached by its own name even where no resolver knows it.
find_named_host(Name, Family) ->
    case ?MODULE:find_host(Name, Family) of
        {error, nxdomain} = Error ->
            case Name =:= "localhost" orelse Name =:= ?MODULE:host_name() of
                true -> {ok, Name, [inet:translate_ip(loopback, Family)]};
                false -> Error
            end;
        Result ->
            Result
    end.

-spec host_by_address(inet:ip_address(), timeout()) -> {ok, string()} | {error, atom()}.
host_by_address(Ip, Timeout) ->
    within(Timeout, fun() -> by_each_method(fun(Method) -> by_address(Method, Ip) end) end).

by_address(file, Ip) -> name_in(inet_hosts:gethostbyaddr(Ip));
by_address(dns, Ip) -> name_in(inet_res:gethostbyaddr(Ip));
by_address(_, Ip) -> ?MODULE:find_host_name(Ip).

name_in({ok, #hostent{h_name = Name}}) -> {ok, Name};
name_in(Error) -> Error.

%% The addresses to try for a host in any form. Port may be the name of a service.
-spec endpoints(term(), term(), {tcp | udp, inet:address_family()}, timeout()) ->
    {ok, [clause_socket:address(), ...]} | {error, atom()}.
endpoints(Host, Service, {Protocol, _} = Kind, Timeout) when is_atom(Service); is_list(Service) ->
    case inet:getservbyname(Service, Protocol) of
        {ok, Port} -> endpoints(Host, Port, Kind, Timeout);
        Error -> Error
    end;
endpoints(Host, Port, {_, Family}, _) when Host =:= loopback; Host =:= any; Host =:= broadcast ->
    {ok, [clause_socket_plan:address({Family, Host}, Port)]};
endpoints(Host, Port, {_, Family}, Timeout) when is_atom(Host); is_list(Host) ->
    case host(Host, Family, Timeout) of
        {ok, _, Ips} -> {ok, [clause_socket_plan:address(Ip, Port) || Ip <- Ips]};
        {error, einval} -> exit(badarg);
        Error -> Error
    end;
endpoints(Host, Port, {_, Family}, _) ->
    Address = clause_socket_plan:address(Host, Port),
    case clause_socket_plan:family(Host) of
        Family -> {ok, [Address]};
        _ -> {error, eafnosupport}
    end.

%% A lookup cannot be interrupted, so one with a time limit is left to a process that can be abandoned.
within(infinity, Lookup) ->
    Lookup();
within(Timeout, _) when not is_integer(Timeout); Timeout < 0 ->
    error(badarg);
within(Timeout, Lookup) ->
    Alias = alias([reply]),
    Worker = spawn(fun() -> Alias ! {Alias, Lookup()} end),
    receive
        {Alias, Result} -> Result
    after Timeout ->
        exit(Worker, kill),
        unalias(Alias),
        receive
            {Alias, Result} -> Result
        after 0 -> {error, timeout}
        end
    end.

-spec interfaces() -> {ok, [{string(), [tuple()]}]} | {error, atom()}.
interfaces() ->
    case ?MODULE:interface_entries() of
        {ok, Entries} -> {ok, group(Entries)};
        Error -> Error
    end.

group([]) ->
    [];
group([{Name, Flags, _} | _] = Entries) ->
    {Own, Others} = lists:partition(fun({Other, _, _}) -> Other =:= Name end, Entries),
    Options = [Option || {_, _, Some} <- Own, Option <- Some],
    {Hardware, Addresses} = lists:partition(fun({Key, _}) -> Key =:= hwaddr end, Options),
    [{Name, [{flags, Flags} | Addresses ++ Hardware]} | group(Others)].

-spec find_host(string(), inet | inet6) -> {ok, string(), [inet:ip_address(), ...]} | {error, atom()}.
find_host(_Name, _Family) -> erlang:nif_error(undefined).

-spec find_host_name(inet:ip_address()) -> {ok, string()} | {error, atom()}.
find_host_name(_Ip) -> erlang:nif_error(undefined).

-spec find_service(string(), IsDatagram :: boolean()) -> {ok, inet:port_number()} | {error, atom()}.
find_service(_Name, _IsDatagram) -> erlang:nif_error(undefined).

-spec find_service_name(inet:port_number(), IsDatagram :: boolean()) -> {ok, string()} | {error, atom()}.
find_service_name(_Port, _IsDatagram) -> erlang:nif_error(undefined).

-spec host_name() -> string().
host_name() -> erlang:nif_error(undefined).

-spec interface_entries() -> {ok, [{string(), [atom()], [tuple()]}]} | {error, atom()}.
interface_entries() -> erlang:nif_error(undefined).
