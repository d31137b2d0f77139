%% stdlib/socket/clause_socket_values.erl: the values of the options and control messages of `socket`, as terms and as
%% the structures of a 64-bit system.
-module(clause_socket_values).

-export([encode/2, decode/2, encode_controls/1, decode_control/1]).

-type type() :: atom() | {name, atom()}.

-define(INT, 32/native-signed).
-define(IS_INT(N), (is_integer(N) andalso N >= -(1 bsl 31) andalso N < 1 bsl 31)).

%% The parts of the type of service: RFC 791 and 1349 give the first two, and RFC 2474 and its successors the third.
-define(PRECEDENCES, [
    {routine, 0}, {priority, 1}, {immediate, 2}, {flash, 3}, {flashoverride, 4}, {critical_ecp, 5},
    {internetcontrol, 6}, {netcontrol, 7}
]).
-define(SERVICES, [{default, 0}, {mincost, 1}, {reliability, 2}, {throughput, 4}, {lowdelay, 8}]).
-define(CODE_POINTS, [
    {cs0, 0}, {le, 1}, {cs1, 8}, {af11, 10}, {af12, 12}, {af13, 14}, {cs2, 16}, {af21, 18}, {af22, 20}, {af23, 22},
    {cs3, 24}, {af31, 26}, {af32, 28}, {af33, 30}, {cs4, 32}, {af41, 34}, {af42, 36}, {af43, 38}, {cs5, 40},
    {voice_admit, 44}, {nqb, 45}, {ef, 46}, {cs6, 48}, {cs7, 56}
]).

%% ICMP's types and its codes for an unreachable destination, from RFC 792 and 4443.
-define(ICMP_TYPES, #{icmp => [{dest_unreach, 3}, {time_exceeded, 11}],
    icmp6 => [{dest_unreach, 1}, {pkt_toobig, 2}, {time_exceeded, 3}]}).
-define(UNREACHABLE_CODES, #{
    icmp => [
        {net_unreach, 0}, {host_unreach, 1}, {port_unreach, 3}, {frag_needed, 4}, {net_unknown, 6}, {host_unknown, 7}
    ],
    icmp6 => [
        {noroute, 0}, {adm_prohibited, 1}, {not_neighbour, 2}, {addr_unreach, 3}, {port_unreach, 4}, {policy_fail, 5},
        {reject_route, 6}
    ]
}).

%% Fails with an error for a value that is not of the type.
-spec encode(type(), term()) -> binary().
encode(integer, Number) when ?IS_INT(Number) -> <<Number:?INT>>;
encode(boolean, true) -> <<1:?INT>>;
encode(boolean, false) -> <<0:?INT>>;
encode(native, Bytes) when is_binary(Bytes) -> Bytes;
encode(native, Flag) when is_boolean(Flag) -> encode(boolean, Flag);
encode(native, Number) -> encode(integer, Number);
encode({name, Group}, Name) -> encode(integer, clause_socket_system:number(Group, Name));
encode(text, Text) when is_list(Text) -> <<(list_to_binary(Text))/binary, 0>>;
encode(hops, default) -> encode(integer, -1);
encode(hops, Count) when Count >= 0, Count =< 255 -> encode(integer, Count);
encode(linger, abort) -> encode(linger, #{onoff => true, linger => 0});
encode(linger, #{onoff := IsOn, linger := Time}) when Time >= 0 -> join([{boolean, IsOn}, {integer, Time}]);
encode(service, Service) -> encode(integer, service_bits(Service));
encode(address, Ip) -> clause_socket_address:encode_ip(inet, Ip);
encode(group, #{multiaddr := Group, interface := Own}) -> join([{address, Group}, {address, Own}]);
encode(source, #{sourceaddr := Source} = Membership) -> join([{group, Membership}, {address, Source}]);
encode(filter, null) -> <<>>;
encode(filter, #{mode := Mode, slist := Sources} = Filter) ->
    Head = [{group, Filter}, {{name, filter_mode}, Mode}, {integer, length(Sources)}],
    join(Head ++ [{address, Source} || Source <- Sources]);
encode(group6, #{multiaddr := Group, interface := Index}) ->
    <<(clause_socket_address:encode_ip(inet6, Group))/binary, (encode(integer, Index))/binary>>;
encode(microseconds, #{sec := Seconds, usec := Fraction}) -> <<Seconds:64/native, Fraction:64/native>>;
encode(nanoseconds, #{sec := Seconds, nsec := Fraction}) -> <<Seconds:64/native, Fraction:64/native>>;
encode(packet_info, #{ifindex := Index, spec_dst := Own, addr := Destination}) ->
    join([{integer, Index}, {address, Own}, {address, Destination}]);
encode(packet_info6, #{addr := Ip, ifindex := Index}) -> encode(group6, #{multiaddr => Ip, interface => Index}).

join(Fields) -> iolist_to_binary([encode(Type, Value) || {Type, Value} <- Fields]).

service_bits(#{precedence := Precedence, tos := Service}) ->
    (number(Precedence, ?PRECEDENCES) bsl 5) bor (number(Service, ?SERVICES) bsl 1);
service_bits(Bits) when is_integer(Bits) ->
    Bits;
service_bits(Name) when Name =/= default ->
    case lists:keyfind(Name, 1, ?SERVICES) of
        {_, Service} -> Service bsl 1;
        false -> number(Name, ?CODE_POINTS) bsl 2
    end.

number(Name, Names) -> proplists:get_value(Name, Names, Name).

name(Number, Names) -> hd([Name || {Name, Own} <- Names, Own =:= Number] ++ [Number]).

-spec decode(type(), binary()) -> term().
decode(boolean, <<>>) -> false;
decode(Type, <<Byte>>) when Type =/= text -> decode(Type, <<Byte:?INT>>);
decode(Type, <<Number:?INT>>) when Type =:= integer; Type =:= hops -> Number;
decode(boolean, <<Number:?INT>>) -> Number =/= 0;
decode({name, Group}, <<Number:?INT>>) -> clause_socket_system:name(Group, Number);
decode(protocol, <<Number:?INT>>) -> clause_socket_system:protocol_name(Number);
decode(text, Bytes) -> binary_to_list(hd(binary:split(Bytes, <<0>>)));
decode(linger, <<IsOn:?INT, Time:?INT>>) -> #{onoff => IsOn =/= 0, linger => Time};
decode(service, <<Bits:?INT>>) -> service(Bits, erlang:system_info(otp_release) >= "29");
decode(address, Bytes) -> clause_socket_address:decode_ip(Bytes);
decode(socket_address, Bytes) -> clause_socket_address:decode(Bytes);
decode(controls, Bytes) -> [decode_control(Control) || Control <- clause_socket_handle:split_controls(Bytes)];
decode(microseconds, <<Seconds:64/native, Fraction:64/native>>) -> #{sec => Seconds, usec => Fraction};
decode(nanoseconds, <<Seconds:64/native, Fraction:64/native>>) -> #{sec => Seconds, nsec => Fraction};
decode(packet_info, <<Index:?INT, Own:4/binary, Destination:4/binary>>) ->
    #{ifindex => Index, spec_dst => decode(address, Own), addr => decode(address, Destination)};
decode(packet_info6, <<Ip:16/binary, Index:?INT>>) -> #{addr => decode(address, Ip), ifindex => Index};
decode(error, <<Errno:?INT, Source, Kind, Code, _, Info:32/native, Data:32/native, Offender/binary>>) ->
    Origin = clause_socket_system:name(error_origin, Source),
    Type = name(Kind, maps:get(Origin, ?ICMP_TYPES, [])),
    #{
        error => clause_socket_system:error_name(Errno),
        origin => Origin,
        type => Type,
        code => name(Code, [Pair || Type =:= dest_unreach, Pair <- map_get(Origin, ?UNREACHABLE_CODES)]),
        info => Info,
        data => Data,
        offender => decode(socket_address, Offender)
    }.

%% The libraries of each release expect its own form. OTP 29 names no precedence but the lowest.
service(Bits, true) ->
    Parts = #{precedence => name(Bits bsr 5, [{routine, 0}]), tos => name((Bits bsr 1) band 15, ?SERVICES)},
    #{native => Bits, tos => Parts, dscp => name(Bits bsr 2, ?CODE_POINTS)};
service(Bits, false) ->
    name(Bits, [{Name, Service bsl 1} || {Name, Service} <- tl(?SERVICES)]).

%%% Control messages

%% Throws {invalid, What} for a list that is not valid.
-spec encode_controls(term()) -> [clause_socket_handle:control()].
encode_controls(Controls) ->
    try
        [encode_control(Control) || Control <- Controls]
    catch
        error:_ -> throw({invalid, {msg, ctrl, #{ctrl => Controls}}})
    end.

encode_control(#{level := Level, type := Type} = Control) ->
    LevelNumber = level_number(Level),
    LevelName = level_name(LevelNumber),
    TypeNumber = clause_socket_system:number(controls_of(LevelName), Type),
    true = is_integer(TypeNumber),
    case Control of
        #{value := Value} -> {LevelNumber, TypeNumber, encode(control_type(LevelName, Type), Value)};
        #{data := Data} -> {LevelNumber, TypeNumber, encode(native, Data)}
    end.

%% A message that has no structured form, or was cut short, comes without a value.
-spec decode_control(clause_socket_handle:control()) -> map().
decode_control({LevelNumber, TypeNumber, Data}) ->
    Level = level_name(LevelNumber),
    Type = clause_socket_system:name(controls_of(Level), TypeNumber),
    Control = #{level => Level, type => Type, data => Data},
    try
        Control#{value => decode(control_type(Level, Type), Data)}
    catch
        error:_ -> Control
    end.

level_number(socket) -> clause_socket_system:constant(level, socket);
level_number(Protocol) -> clause_socket_system:protocol_number(Protocol).

level_name(Number) when is_integer(Number) ->
    case clause_socket_system:name(level, Number) of
        socket -> socket;
        _ -> clause_socket_system:protocol_name(Number)
    end.

controls_of(Level) -> maps:get(Level, #{socket => socket_control, ip => ip_control, ipv6 => ipv6_control}, none).

control_type(socket, timestamp) -> microseconds;
control_type(socket, timestampns) -> nanoseconds;
control_type(ip, tos) -> service;
control_type(ip, pktinfo) -> packet_info;
control_type(ip, origdstaddr) -> socket_address;
control_type(ipv6, pktinfo) -> packet_info6;
control_type(_, recverr) -> error;
control_type(_, Type) when Type =:= ttl; Type =:= hoplimit; Type =:= tclass -> integer;
control_type(_, _) -> none.
