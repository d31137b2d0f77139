%% stdlib/socket/clause_interfaces.erl: network interfaces, as `net` and socket:ioctl describe them, and as inet does.
-module(clause_interfaces).

-export([entries/1, read/3, write/4]).
-export([by_interface/1, get_options/3, set_options/3]).

-type socket() :: port() | reference().
-type result(Value) :: {ok, Value} | {error, atom()}.

-define(NAME_BYTES, 16).
-define(INET_OPTIONS, #{
    addr => {gifaddr, sifaddr},
    broadaddr => {gifbrdaddr, sifbrdaddr},
    dstaddr => {gifdstaddr, sifdstaddr},
    netmask => {gifnetmask, sifnetmask},
    hwaddr => {gifhwaddr, sifhwaddr},
    flags => {gifflags, sifflags},
    mtu => {gifmtu, sifmtu}
}).

%% One entry for each address, in the network namespace with that path, or in the program's own if it is empty.
-spec entries(binary()) -> result([map()]).
entries(Namespace) ->
    case clause_resolver:interface_entries(Namespace) of
        {ok, Entries} -> {ok, [entry(Entry) || Entry <- Entries]};
        Error -> Error
    end.

entry({Name, Bits, _, _, _, Hardware}) when Hardware =/= <<>> ->
    Flags = clause_socket_system:flag_names(interface_flag, Bits),
    #{name => Name, flags => Flags, addr => #{family => packet, addr => Hardware}};
entry({Name, Bits, Address, Netmask, OtherEnd, _}) ->
    Flags = clause_socket_system:flag_names(interface_flag, Bits),
    Given =
        [{addr, Address}, {netmask, Netmask}] ++ [{broadaddr, OtherEnd} || lists:member(broadcast, Flags)] ++
            [{dstaddr, OtherEnd} || lists:member(pointopoint, Flags)],
    Addresses = [{Key, clause_socket_address:decode(Bytes)} || {Key, Bytes} <- Given, Bytes =/= <<>>],
    maps:from_list([{name, Name}, {flags, Flags} | Addresses]).

%%% The requests of socket:ioctl

-spec read(socket(), atom(), string() | integer()) -> result(term()).
read(Socket, gifname, Index) ->
    case Index >= 0 andalso Index < 1 bsl 31 andalso request(Socket, gifname, "", <<Index:32/native>>) of
        false -> {error, einval};
        {ok, <<Name:?NAME_BYTES/binary, _/binary>>} -> {ok, binary_to_list(hd(binary:split(Name, <<0>>)))};
        Error -> Error
    end;
read(Socket, Request, Name) ->
    case request(Socket, Request, Name, <<>>) of
        {ok, <<_:?NAME_BYTES/binary, Value/binary>>} -> {ok, decode(Request, Value)};
        Error -> Error
    end.

decode(Request, <<Number:32/native, _/binary>>) when Request =:= gifindex; Request =:= gifmtu; Request =:= giftxqlen ->
    Number;
decode(gifflags, <<Bits:16/native, _/binary>>) ->
    clause_socket_system:flag_names(interface_flag, Bits);
decode(gifhwaddr, <<Type:16/native, Bytes:14/binary, _/binary>>) ->
    #{family => clause_socket_system:name(hardware_type, Type), addr => Bytes};
decode(gifmap, <<Start:64/native, End:64/native, Base:16/native, Irq, Dma, Port, _/binary>>) ->
    #{mem_start => Start, mem_end => End, base_addr => Base, irq => Irq, dma => Dma, port => Port};
decode(_, <<Address:16/binary, _/binary>>) ->
    clause_socket_address:decode(Address).

%% Flags are a map that says which to set and which to clear.
-spec write(socket(), atom(), string(), term()) -> ok | {error, term()}.
write(Socket, sifflags, Name, Changes) ->
    case read(Socket, gifflags, Name) of
        {ok, Current} ->
            Flags = maps:merge(maps:from_keys(Current, true), Changes),
            case clause_socket_system:flag_bits(interface_flag, [Flag || {Flag, true} <- maps:to_list(Flags)]) of
                {ok, Bits} -> status(request(Socket, sifflags, Name, <<Bits:16/native>>));
                {unknown, Flag} -> {error, {invalid, {ioctl_flag, Flag}}}
            end;
        Error ->
            Error
    end;
write(Socket, sifhwaddr, Name, #{family := Type, addr := Bytes}) when is_binary(Bytes) ->
    case clause_socket_system:number(hardware_type, Type) of
        undefined -> {error, einval};
        Number -> status(request(Socket, sifhwaddr, Name, <<Number:16/native, Bytes/binary>>))
    end;
write(Socket, Request, Name, Number) when is_integer(Number), Number >= 0, Number < 1 bsl 31 ->
    status(request(Socket, Request, Name, <<Number:32/native>>));
write(Socket, Request, Name, #{family := _} = Address) ->
    status(request(Socket, Request, Name, clause_socket_address:encode(Address)));
write(_, _, _, _) ->
    {error, einval}.

%% A name that is too long must not be cut to that of another interface.
request(Socket, Request, Name, Value) ->
    try list_to_binary(Name) of
        Bytes when byte_size(Bytes) < ?NAME_BYTES ->
            Argument = <<Bytes/binary, 0:(?NAME_BYTES - byte_size(Bytes))/unit:8, Value/binary>>,
            clause_socket_system:control(Socket, Request, Argument);
        _ ->
            {error, enodev}
    catch
        error:badarg -> {error, einval}
    end.

status({ok, _}) -> ok;
status(Error) -> Error.

%%% In inet's terms

-spec by_interface([map()]) -> [{string(), [tuple()]}].
by_interface([]) ->
    [];
by_interface([#{name := Name, flags := Flags} | _] = Entries) ->
    {Own, Others} = lists:partition(fun(#{name := Other}) -> Other =:= Name end, Entries),
    Addresses = [
        {Key, Ip}
     || Entry <- Own, Key <- [addr, netmask, broadaddr, dstaddr], #{Key := #{addr := Ip}} <- [Entry], is_tuple(Ip)
    ],
    Hardware = [{hwaddr, binary_to_list(Bytes)} || #{addr := #{family := packet, addr := Bytes}} <- Own],
    [{Name, [{flags, inet_flags(Flags)} | Addresses ++ Hardware]} | by_interface(Others)].

inet_flags(Flags) ->
    Known = [up, broadcast, loopback, pointopoint, running, multicast],
    [maps:get(Flag, #{pointopoint => pointtopoint}, Flag) || Flag <- Known, lists:member(Flag, Flags)].

%% What the interface does not have is left out.
-spec get_options(port(), string(), [atom()]) -> result([tuple()]).
get_options(Socket, Name, Keys) ->
    case lists:all(fun(Key) -> is_map_key(Key, ?INET_OPTIONS) end, Keys) of
        true -> {ok, [{Key, Value} || Key <- Keys, Value <- get_option(Socket, Name, Key)]};
        false -> {error, einval}
    end.

get_option(Socket, Name, Key) ->
    {Request, _} = map_get(Key, ?INET_OPTIONS),
    case {Key, read(Socket, Request, Name)} of
        {_, {error, enotsup}} -> listed_option(Name, Key);
        {flags, {ok, Flags}} -> [inet_flags(Flags)];
        {flags, {error, _}} -> [[]];
        {hwaddr, {ok, #{addr := Bytes}}} -> [binary:bin_to_list(Bytes, 0, 6)];
        {_, {ok, #{addr := Ip}}} -> [Ip];
        {mtu, {ok, Size}} -> [Size];
        {_, {error, _}} -> []
    end.

%% For a system that has no such request. The first address that is not of IPv6 counts, as it does for those.
listed_option(Name, Key) ->
    Interfaces = [Interface || {ok, Entries} <- [entries(<<>>)], Interface <- by_interface(Entries)],
    Values = [Value || {Found, Value} <- proplists:get_value(Name, Interfaces, []), Found =:= Key],
    lists:sublist([Value || Value <- Values, not (is_tuple(Value) andalso tuple_size(Value) =:= 8)], 1).

%% Stops at the first option that is refused, where OTP goes on without a word.
-spec set_options(port(), string(), [tuple()]) -> ok | {error, atom()}.
set_options(_, _, []) ->
    ok;
set_options(Socket, Name, [{Key, Value} | Rest]) when is_map_key(Key, ?INET_OPTIONS) ->
    {_, Request} = map_get(Key, ?INET_OPTIONS),
    try write(Socket, Request, Name, from_inet(Socket, Name, Key, Value)) of
        ok -> set_options(Socket, Name, Rest);
        {error, {invalid, _}} -> {error, einval};
        Error -> Error
    catch
        _:_ -> {error, einval}
    end;
set_options(_, _, _) ->
    {error, einval}.

from_inet(_, _, mtu, Size) when is_integer(Size) ->
    Size;
from_inet(_, _, flags, Flags) ->
    Changes = #{
        down => {up, false},
        no_broadcast => {broadcast, false},
        pointtopoint => {pointopoint, true},
        no_pointtopoint => {pointopoint, false}
    },
    maps:from_list([maps:get(Flag, Changes, {Flag, true}) || Flag <- Flags]);
from_inet(Socket, Name, hwaddr, Bytes) ->
    {ok, Current} = read(Socket, gifhwaddr, Name),
    Current#{addr := list_to_binary(Bytes)};
from_inet(_, _, Key, Ip) when Key =/= mtu ->
    #{family => inet, addr => Ip}.
