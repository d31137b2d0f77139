%% stdlib/socket/clause_socket_system.erl: the system's numbers for the names that `socket` and `net` use, and ioctl.
%% ports/portable/socket_tables.cpp has the tables, with each system's own_socket_tables.cpp.
-module(clause_socket_system).

-export([number/2, flag_bits/2, flag_names/2, protocol_number/1, protocol_name/1, protocols/0]).
%% Builtins.
-export([constant/2, name/2, constants/1, error_name/1, control/3]).

-type options() :: socket | ip | ipv6 | tcp | udp.
-type controls() :: socket_control | ip_control | ipv6_control | none.
-type group() ::
    options() | controls() | family | type | protocol | level | message_flag | path_discovery | filter_mode |
    error_origin | request | interface_flag | hardware_type | packet_type | name_flag | lookup_error.

%% A number stands for itself, if C can hold it.
-spec number(group(), term()) -> integer() | undefined.
number(_, Number) when is_integer(Number), Number >= -(1 bsl 31), Number < 1 bsl 31 -> Number;
number(Group, Name) -> ?MODULE:constant(Group, Name).

-spec flag_bits(group(), list()) -> {ok, integer()} | {unknown, term()}.
flag_bits(Group, Flags) -> flag_bits(Group, Flags, 0).

flag_bits(_, [], Bits) ->
    {ok, Bits};
flag_bits(Group, [Flag | Rest], Bits) ->
    case number(Group, Flag) of
        undefined -> {unknown, Flag};
        Bit -> flag_bits(Group, Rest, Bits bor Bit)
    end.

-spec flag_names(group(), integer()) -> [atom()].
flag_names(_, 0) -> [];
flag_names(Group, Bits) -> [Name || {Name, Bit} <- ?MODULE:constants(Group), Bits band Bit =/= 0].

-spec protocol_number(term()) -> integer() | undefined.
protocol_number(Name) ->
    case number(protocol, Name) of
        undefined -> proplists:get_value(Name, protocols());
        Number -> Number
    end.

-spec protocol_name(integer()) -> atom() | integer().
protocol_name(Number) ->
    case ?MODULE:name(protocol, Number) of
        Number -> hd([Name || {Name, Other} <- protocols(), Other =:= Number] ++ [Number]);
        Name -> Name
    end.

%% The usual ones, and then those that the system's database has, each name before its aliases.
-spec protocols() -> [{atom(), integer()}].
protocols() ->
    Lines =
        case prim_file:read_file("/etc/protocols") of
            {ok, Text} -> binary:split(Text, <<"\n">>, [global]);
            {error, _} -> []
        end,
    lists:uniq(fun({Name, _}) -> Name end, ?MODULE:constants(protocol) ++ lists:flatmap(fun protocols_in/1, Lines)).

protocols_in(Line) ->
    [Entry | _Comment] = binary:split(Line, <<"#">>),
    try
        [Name, Number | Aliases] = binary:split(Entry, [<<" ">>, <<"\t">>, <<"\r">>], [global, trim_all]),
        [{binary_to_atom(Word), binary_to_integer(Number)} || Word <- [Name | Aliases]]
    catch
        error:_ -> []
    end.

%%% Builtins

-spec constant(group(), term()) -> integer() | undefined.
constant(_Group, _Name) -> erlang:nif_error(undefined).

-spec name(group(), integer()) -> atom() | integer().
name(_Group, _Number) -> erlang:nif_error(undefined).

-spec constants(group()) -> [{atom(), integer()}].
constants(_Group) -> erlang:nif_error(undefined).

-spec error_name(integer()) -> atom().
error_name(_Errno) -> erlang:nif_error(undefined).

-spec control(port() | reference(), Request :: atom(), binary()) -> {ok, binary()} | {error, atom()}.
control(_Socket, _Request, _Argument) -> erlang:nif_error(undefined).
