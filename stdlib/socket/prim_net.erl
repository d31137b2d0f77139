%% stdlib/socket/prim_net.erl: what OTP's `net` asks of the runtime.
%%
%% Runs in the calling process, which waits while the blocking pool makes a lookup.
-module(prim_net).

-export([info/0, debug/1, command/1, p_get/1]).
-export([gethostname/0, getnameinfo/2, getaddrinfo/2, getservbyname/2, getservbyport/2]).
-export([getifaddrs/1, if_name2index/1, if_index2name/1, if_names/0]).

-type result(Value) :: {ok, Value} | {error, term()}.

-spec info() -> map().
info() -> #{debug => false, netns => true}.

%% There is nothing to print.
-spec debug(boolean()) -> ok.
debug(_) -> ok.

%% OTP 25's form of debug/1.
-spec command(term()) -> ok | {error, einval}.
command({debug, IsOn}) when is_boolean(IsOn) -> ok;
command(_) -> {error, einval}.

-spec p_get(load_nif_result) -> ok.
p_get(load_nif_result) -> ok.

-spec gethostname() -> {ok, string()}.
gethostname() -> {ok, clause_resolver:host_name()}.

-spec getnameinfo(map(), [atom()] | undefined) -> result(#{host := string(), service := string()}).
getnameinfo(Address, undefined) ->
    getnameinfo(Address, []);
getnameinfo(Address, Flags) ->
    try {clause_socket_address:encode(Address), clause_socket_system:flag_bits(name_flag, Flags)} of
        {_, {unknown, _}} ->
            error(badarg);
        {Bytes, {ok, Bits}} ->
            case clause_resolver:find_names(Bytes, Bits) of
                {ok, Host, Service} -> {ok, #{host => Host, service => Service}};
                {error, Code} -> lookup_error(Code)
            end
    catch
        throw:Reason -> {error, Reason}
    end.

-spec getaddrinfo(string() | undefined, string() | undefined) -> result([map()]).
getaddrinfo(Host, Service) ->
    case clause_resolver:find_endpoints(Host, Service) of
        {ok, Endpoints} -> {ok, [endpoint(Endpoint) || Endpoint <- Endpoints]};
        {error, Code} -> lookup_error(Code)
    end.

%% The manual calls the type `socktype`, and releases before 27 gave it as `type`.
endpoint({Type, Protocol, Bytes}) ->
    #{family := Family} = Address = clause_socket_address:decode(Bytes),
    Key =
        case erlang:system_info(otp_release) >= "27" of
            true -> socktype;
            false -> type
        end,
    #{
        family => Family,
        Key => clause_socket_system:name(type, Type),
        protocol => clause_socket_system:protocol_name(Protocol),
        addr => Address
    }.

lookup_error(Code) when is_integer(Code) -> {error, clause_socket_system:name(lookup_error, Code)};
lookup_error(Reason) -> {error, Reason}.

-spec getservbyname(string(), string()) -> result(inet:port_number()).
getservbyname(Name, Protocol) when is_list(Name) -> clause_resolver:find_service(Name, protocol(Protocol)).

-spec getservbyport(integer(), string()) -> result(string()).
getservbyport(Port, Protocol) when is_integer(Port) -> clause_resolver:find_service(Port, protocol(Protocol)).

protocol("any") -> "";
protocol(Name) -> Name.

-spec getifaddrs(map()) -> result([map()]).
getifaddrs(Options) -> clause_interfaces:entries(unicode:characters_to_binary(maps:get(netns, Options, ""))).

-spec if_names() -> result([{non_neg_integer(), string()}]).
if_names() ->
    case getifaddrs(#{}) of
        {ok, Entries} ->
            Names = lists:usort([Name || #{name := Name} <- Entries]),
            {ok, lists:ukeysort(1, [{Index, Name} || Name <- Names, {ok, Index} <- [if_name2index(Name)]])};
        Error ->
            Error
    end.

-spec if_name2index(string()) -> result(non_neg_integer()).
if_name2index(Name) -> ask(gifindex, Name).

-spec if_index2name(integer()) -> result(string()).
if_index2name(Index) ->
    case ask(gifname, Index) of
        {error, enodev} -> {error, enxio};
        Result -> Result
    end.

ask(Request, Interface) ->
    case prim_socket:open(inet, dgram, default, #{use_registry => false}) of
        {ok, Socket} ->
            Result = clause_interfaces:read(Socket, Request, Interface),
            _ = prim_socket:close(Socket),
            Result;
        Error ->
            Error
    end.
