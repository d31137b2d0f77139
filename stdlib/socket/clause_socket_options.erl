%% stdlib/socket/clause_socket_options.erl: the options of socket:setopt and socket:getopt.
%%
%% Those of the level `otp` are kept with the socket, and the others by the kernel. What is not valid is thrown as
%% {invalid, What}.
-module(clause_socket_options).

-export([set/3, get/2, set_native/3, get_native/3, is_supported/1, table/0]).

-type socket() :: reference().
-type status() :: ok | {error, term()}.
-type result() :: {ok, term()} | {error, term()}.

-define(LEVELS, [socket, ip, ipv6, tcp, udp]).
-define(LONGEST_VALUE, 256).
-define(LONGEST_NATIVE_VALUE, 16#10000).
-define(IS_SIZE(N), (is_integer(N) andalso N > 0 andalso N < 1 bsl 32)).
-define(DEFAULTS, #{
    debug => false,
    iow => false,
    select_read => false,
    use_registry => false,
    meta => undefined,
    domain => undefined,
    rcvbuf => 8192,
    rcvctrlbuf => 1024,
    sndctrlbuf => 1024
}).

-spec set(socket(), term(), term()) -> status().
set(Socket, {otp, Name}, Value) ->
    set_own(Socket, Name, Value);
set(Socket, Option, Value) ->
    {Level, Number} = numbers(Option),
    access(Option) =/= read orelse invalid(Option),
    clause_socket_handle:set_option(Socket, Level, Number, encode(type(Option), Option, Value)).

encode(Type, Option, Value) ->
    try
        clause_socket_values:encode(Type, Value)
    catch
        error:_ -> throw({invalid, {socket_option, Option, Value}})
    end.

-spec get(socket(), term()) -> result().
get(Socket, {otp, Name}) ->
    get_own(Socket, Name);
get(Socket, {socket, protocol} = Option) ->
    case get_own(Socket, domain) of
        {ok, local} -> {ok, default};
        _ -> get_from_kernel(Socket, Option)
    end;
get(Socket, Option) ->
    get_from_kernel(Socket, Option).

get_from_kernel(Socket, Option) ->
    {Level, Number} = numbers(Option),
    access(Option) =/= write orelse invalid(Option),
    read(Socket, Level, Number, type(Option)).

read(Socket, Level, Number, Type) ->
    Size =
        case Type of
            _ when Type =:= text; Type =:= controls -> ?LONGEST_VALUE;
            linger -> 8;
            _ -> 4
        end,
    case clause_socket_handle:get_option(Socket, Level, Number, <<0:Size/unit:8>>) of
        {ok, Bytes} -> {ok, clause_socket_values:decode(Type, Bytes)};
        Error -> Error
    end.

-spec set_native(socket(), term(), term()) -> status().
set_native(Socket, Option, Value) ->
    {Level, Number} = native_numbers(Option),
    clause_socket_handle:set_option(Socket, Level, Number, encode(native, Option, Value)).

-spec get_native(socket(), term(), term()) -> result().
get_native(Socket, Option, Form) ->
    {Level, Number} = native_numbers(Option),
    if
        Form =:= integer; Form =:= boolean ->
            read(Socket, Level, Number, Form);
        is_binary(Form) ->
            clause_socket_handle:get_option(Socket, Level, Number, Form);
        is_integer(Form), Form >= 0, Form =< ?LONGEST_NATIVE_VALUE ->
            clause_socket_handle:get_option(Socket, Level, Number, <<0:Form/unit:8>>);
        true ->
            throw({invalid, {value_spec, Form}})
    end.

-spec invalid(term()) -> no_return().
invalid(Option) -> throw({invalid, {socket_option, Option}}).

%%% The level otp

get_own(Socket, Name) when is_map_key(Name, ?DEFAULTS) ->
    clause_socket_handle:get_setting(Socket, Name, map_get(Name, ?DEFAULTS));
get_own(Socket, Name) when Name =:= fd; Name =:= controlling_process ->
    case clause_socket_handle:identify(Socket) of
        {ok, {_, Descriptor}} when Name =:= fd -> clause_socket_handle:get_setting(Socket, fd, Descriptor);
        {ok, {Owner, _}} -> {ok, Owner};
        Error -> Error
    end;
get_own(_, Name) ->
    invalid({otp, Name}).

set_own(Socket, controlling_process, Heir) when is_pid(Heir), node(Heir) =:= node() ->
    as_owner(Socket, fun() -> clause_socket_handle:set_owner(Socket, Heir) end);
set_own(Socket, meta, Value) ->
    as_owner(Socket, fun() -> clause_socket_handle:put_setting(Socket, meta, Value) end);
set_own(Socket, use_registry, true) ->
    _ = clause_socket_handle:register(Socket, whereis(socket_registry)),
    clause_socket_handle:put_setting(Socket, use_registry, true);
%% The registry keeps a socket that it knows of, since it may have monitors.
set_own(Socket, Flag, Value) when is_boolean(map_get(Flag, ?DEFAULTS)), is_boolean(Value) ->
    clause_socket_handle:put_setting(Socket, Flag, Value);
set_own(Socket, Buffer, default) when is_integer(map_get(Buffer, ?DEFAULTS)) ->
    set_own(Socket, Buffer, map_get(Buffer, ?DEFAULTS));
set_own(Socket, Buffer, Size) when is_integer(map_get(Buffer, ?DEFAULTS)), ?IS_SIZE(Size) ->
    clause_socket_handle:put_setting(Socket, Buffer, Size);
set_own(Socket, rcvbuf, {Reads, default}) ->
    set_own(Socket, rcvbuf, {Reads, map_get(rcvbuf, ?DEFAULTS)});
set_own(Socket, rcvbuf, {Reads, Size}) when ?IS_SIZE(Reads), ?IS_SIZE(Size) ->
    clause_socket_handle:put_setting(Socket, rcvbuf, {Reads, Size});
set_own(_, Name, Value) when Name =:= controlling_process; is_map_key(Name, ?DEFAULTS), Name =/= domain ->
    throw({invalid, {socket_option, {otp, Name}, Value}});
set_own(_, Name, _) ->
    invalid({otp, Name}).

as_owner(Socket, Change) ->
    case clause_socket_handle:identify(Socket) of
        {ok, {Owner, _}} when Owner =:= self() -> Change();
        {ok, _} -> throw({invalid, not_owner});
        Error -> Error
    end.

%%% The kernel's levels

-spec is_supported(term()) -> boolean().
is_supported({Level, Name}) ->
    lists:member(Level, ?LEVELS) andalso clause_socket_system:constant(Level, Name) =/= undefined;
is_supported(_) ->
    false.

-spec table() -> [{{atom(), atom()}, {socket | integer(), integer()}}].
table() ->
    [
        {{Level, Name}, {maps:get(Level, #{socket => socket}, level(Level)), Number}}
     || Level <- ?LEVELS, {Name, Number} <- clause_socket_system:constants(Level)
    ].

numbers(Option) ->
    is_supported(Option) orelse invalid(Option),
    {Level, Name} = Option,
    {level(Level), clause_socket_system:constant(Level, Name)}.

native_numbers({Level, Number} = Option) when is_integer(Number) ->
    case {level(Level), clause_socket_system:number(level, Number)} of
        {Known, Number} when is_integer(Known) -> {Known, Number};
        _ -> invalid(Option)
    end;
native_numbers(Option) ->
    numbers(Option).

level(socket) -> clause_socket_system:constant(level, socket);
level(Protocol) -> clause_socket_system:protocol_number(Protocol).

access({socket, Name}) when Name =:= acceptconn; Name =:= domain; Name =:= protocol; Name =:= type -> read;
access({socket, Name}) when Name =:= rcvbufforce; Name =:= sndbufforce -> write;
access({ip, Name}) when Name =:= mtu; Name =:= pktoptions -> read;
access({ipv6, addrform}) -> write;
access(Option) -> maps:get(type(Option), #{group => write, group6 => write, source => write, filter => write}, both).

type({socket, linger}) -> linger;
type({socket, domain}) -> {name, family};
type({socket, type}) -> {name, type};
type({socket, protocol}) -> protocol;
type({socket, bindtodevice}) -> text;
type({tcp, congestion}) -> text;
type({_, mtu_discover}) -> {name, path_discovery};
type({ip, tos}) -> service;
type({ip, multicast_if}) -> address;
type({ip, pktoptions}) -> controls;
type({ip, msfilter}) -> filter;
type({ip, Name}) when Name =:= add_membership; Name =:= drop_membership -> group;
type({ip, Name}) when Name =:= add_source_membership; Name =:= drop_source_membership -> source;
type({ip, Name}) when Name =:= block_source; Name =:= unblock_source -> source;
type({ipv6, addrform}) -> {name, family};
type({ipv6, Name}) when Name =:= add_membership; Name =:= drop_membership -> group6;
type({ipv6, Name}) when Name =:= multicast_hops; Name =:= unicast_hops -> hops;
type({_, Name}) -> plain_type(Name).

plain_type(Name) ->
    Numbers = [
        busy_poll, debug, mark, priority, rcvbuf, rcvbufforce, rcvlowat, sndbuf, sndbufforce, sndlowat, minttl, mtu,
        multicast_if, multicast_ttl, router_alert, tclass, ttl, keepcnt, keepidle, keepintvl, maxseg, syncnt,
        user_timeout
    ],
    case lists:member(Name, Numbers) of
        true -> integer;
        false -> boolean
    end.
