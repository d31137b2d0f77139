%% stdlib/socket/clause_socket_address.erl: the addresses of `socket` and `net`, as maps and as sockaddr structures.
%%
%% What is not valid is thrown as {invalid, What}, which is how OTP reports it.
-module(clause_socket_address).

-export([complete/1, encode/1, decode/1, encode_ip/2, decode_ip/1]).

-define(LONGEST_PATH, 107).
-define(IS_WITHIN(Bits, N), (is_integer(N) andalso N >= 0 andalso N < 1 bsl Bits)).

%% Adds the keys that may be left out.
-spec complete(term()) -> map().
complete(#{family := local, path := Path} = Address) when is_list(Path) ->
    try unicode:characters_to_binary(Path) of
        Bytes when is_binary(Bytes) -> complete(Address#{path := Bytes});
        _ -> throw({invalid, {path, Path}})
    catch
        error:badarg -> throw({invalid, {path, Path}})
    end;
complete(#{family := local} = Address) when not is_binary(map_get(path, Address)); not is_map_key(path, Address) ->
    throw({invalid, {sockaddr, path, Address}});
complete(#{family := Family} = Address) ->
    Defaults = defaults(Family),
    case maps:merge(Defaults, Address) of
        Whole when map_size(Defaults) =:= 0; map_size(Whole) =:= map_size(Defaults) + 1 -> Whole;
        _ -> throw({invalid, {sockaddr, {keys, maps:keys(Address) -- [family | maps:keys(Defaults)]}, Address}})
    end;
complete(#{} = Address) ->
    throw({invalid, {sockaddr, family, Address}});
complete(Other) ->
    error({invalid, {sockaddr, Other}}).

defaults(inet) -> #{port => 0, addr => any};
defaults(inet6) -> #{port => 0, addr => any, flowinfo => 0, scope_id => 0};
defaults(local) -> #{path => <<>>};
defaults(Family) when Family =:= unspec; is_integer(Family) -> #{addr => <<>>};
defaults(_) -> #{}.

-spec encode(term()) -> binary().
encode(Address) ->
    #{family := Family} = Whole = complete(Address),
    try
        <<(clause_socket_system:number(family, Family)):16/native, (fields(Whole))/binary>>
    catch
        error:_ -> throw({invalid, {sockaddr, Address}})
    end.

fields(#{family := inet, addr := Ip, port := Port}) when ?IS_WITHIN(16, Port) ->
    <<Port:16, (encode_ip(inet, Ip))/binary, 0:64>>;
fields(#{family := inet6, addr := Ip, port := Port, flowinfo := Flow, scope_id := Scope}) when
    ?IS_WITHIN(16, Port), ?IS_WITHIN(32, Flow), ?IS_WITHIN(32, Scope)
->
    <<Port:16, Flow:32, (encode_ip(inet6, Ip))/binary, Scope:32/native>>;
fields(#{family := local, path := Path}) when byte_size(Path) =< ?LONGEST_PATH ->
    Path;
fields(#{family := packet} = Link) ->
    Hardware = maps:get(addr, Link, <<>>),
    <<(maps:get(protocol, Link, 0)):16, (maps:get(ifindex, Link, 0)):32/native,
        (clause_socket_system:number(hardware_type, maps:get(hatype, Link, 0))):16/native,
        (clause_socket_system:number(packet_type, maps:get(pkttype, Link, 0))), (byte_size(Hardware)),
        Hardware/binary, 0:(8 - byte_size(Hardware))/unit:8>>;
fields(#{family := Family, addr := Bytes}) when (Family =:= unspec orelse is_integer(Family)), is_binary(Bytes) ->
    <<Bytes/binary, 0:(max(0, 14 - byte_size(Bytes)))/unit:8>>.

%% The structure is empty for a sender that has no name, or is the peer of a connection.
-spec decode(binary()) -> map().
decode(<<Family:16/native, Fields/binary>>) -> decode(clause_socket_system:name(family, Family), Fields);
decode(Bytes) -> #{family => unspec, addr => Bytes}.

decode(inet, <<Port:16, Ip:4/binary, _/binary>>) ->
    #{family => inet, addr => decode_ip(Ip), port => Port};
decode(inet6, <<Port:16, Flow:32, Ip:16/binary, Scope:32/native, _/binary>>) ->
    #{family => inet6, addr => decode_ip(Ip), port => Port, flowinfo => Flow, scope_id => Scope};
decode(local, <<0, _/binary>> = Abstract) ->
    #{family => local, path => Abstract};
decode(local, Path) ->
    #{family => local, path => hd(binary:split(Path, <<0>>))};
decode(packet, <<Protocol:16, Index:32/native, Hardware:16/native, Kind, Size, Bytes/binary>>) ->
    #{
        family => packet,
        protocol => Protocol,
        ifindex => Index,
        hatype => clause_socket_system:name(hardware_type, Hardware),
        pkttype => clause_socket_system:name(packet_type, Kind),
        addr => binary_part(Bytes, 0, min(Size, byte_size(Bytes)))
    };
decode(Family, Bytes) ->
    #{family => Family, addr => Bytes}.

%% Fails with an error for what is not an address of that family.
-spec encode_ip(inet | inet6, term()) -> binary().
encode_ip(inet, broadcast) ->
    <<255, 255, 255, 255>>;
encode_ip(Family, Name) when Name =:= any; Name =:= loopback ->
    encode_ip(Family, inet:translate_ip(Name, Family));
encode_ip(inet, {A, B, C, D}) when (A bor B bor C bor D) bsr 8 =:= 0 ->
    <<A, B, C, D>>;
encode_ip(inet6, {A, B, C, D, E, F, G, H}) when (A bor B bor C bor D bor E bor F bor G bor H) bsr 16 =:= 0 ->
    <<A:16, B:16, C:16, D:16, E:16, F:16, G:16, H:16>>.

-spec decode_ip(binary()) -> inet:ip_address().
decode_ip(<<A, B, C, D>>) -> {A, B, C, D};
decode_ip(<<A:16, B:16, C:16, D:16, E:16, F:16, G:16, H:16>>) -> {A, B, C, D, E, F, G, H}.
