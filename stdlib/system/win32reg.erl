%% stdlib/system/win32reg.erl: reads the registry of Windows, where kernel looks for the name servers and the domain.
%%
%% It stands in for OTP's module, which needs a linked-in driver. The registry cannot be changed through it.
-module(win32reg).

-export([open/1, close/1, current_key/1, change_key/2, sub_keys/1, value/2, values/1, expand/1, format_error/1]).
-export([change_key_create/2, delete_key/1, set_value/3, delete_value/2]).
%% A builtin.
-export([read_key/2]).

-export_type([reg_handle/0]).

%% The table holds the current key, as its root and the names below that.
-opaque reg_handle() :: {win32reg, ets:table()}.
-type name() :: string() | default.
-type value() :: string() | integer() | binary().
-type result(Value) :: {ok, Value} | {error, atom()}.

-define(ROOTS, #{"hkcr" => "hkey_classes_root", "hkcu" => "hkey_current_user", "hklm" => "hkey_local_machine",
                 "hku" => "hkey_users", "hkcc" => "hkey_current_config"}).

-spec open([read | write]) -> result(reg_handle()).
open(Modes) ->
    case element(1, os:type()) =:= win32 andalso not lists:member(write, Modes) of
        true ->
            Table = ets:new(?MODULE, [public]),
            true = ets:insert(Table, {key, ["hkey_classes_root"]}),
            {ok, {win32reg, Table}};
        false ->
            {error, enotsup}
    end.

-spec close(reg_handle()) -> ok.
close({win32reg, Table}) ->
    true = ets:delete(Table),
    ok.

-spec current_key(reg_handle()) -> {ok, string()}.
current_key(Handle) -> {ok, lists:append([[$\\ | Name] || Name <- key(Handle)])}.

key({win32reg, Table}) -> ets:lookup_element(Table, key, 2).

-spec change_key(reg_handle(), string()) -> ok | {error, atom()}.
change_key({win32reg, Table} = Handle, Path) ->
    Start = case Path of [$\\ | _] -> []; _ -> key(Handle) end,
    Key = lists:foldl(fun step/2, Start, string:lexemes(Path, "\\")),
    case read(Key) of
        {ok, _, _} -> true = ets:insert(Table, {key, Key}), ok;
        Error -> Error
    end.

step(".", Key) -> Key;
step("..", [_, _ | _] = Key) -> lists:droplast(Key);
step("..", Key) -> Key;
step(Root, []) -> [maps:get(string:lowercase(Root), ?ROOTS, string:lowercase(Root))];
step(Name, Key) -> Key ++ [Name].

read([]) ->
    {error, enoent};
read([Root | Names]) ->
    ?MODULE:read_key(unicode:characters_to_binary(Root), unicode:characters_to_binary(lists:join($\\, Names))).

-spec sub_keys(reg_handle()) -> result([string()]).
sub_keys(Handle) ->
    case read(key(Handle)) of
        {ok, SubKeys, _} -> {ok, SubKeys};
        Error -> Error
    end.

-spec values(reg_handle()) -> result([{name(), value()}]).
values(Handle) ->
    case read(key(Handle)) of
        {ok, _, Values} -> {ok, [{case Name of "" -> default; _ -> Name end, Value} || {Name, Value} <- Values]};
        Error -> Error
    end.

-spec value(reg_handle(), name()) -> result(value()).
value(Handle, default) ->
    value(Handle, "");
value(Handle, Wanted) ->
    case read(key(Handle)) of
        {ok, _, Values} ->
            hd([{ok, Value} || {Name, Value} <- Values, string:equal(Name, Wanted, true)] ++ [{error, enoent}]);
        Error ->
            Error
    end.

%% Replaces each %NAME% by that variable's value.
-spec expand(string()) -> string().
expand(Text) -> lists:append(expand_parts(string:split(Text, "%", all))).

expand_parts([Plain, Name, Next | Rest]) -> [Plain, os:getenv(Name, "") | expand_parts([Next | Rest])];
expand_parts(Parts) -> lists:join("%", Parts).

-spec format_error(atom()) -> string().
format_error(Reason) -> erl_posix_msg:message(Reason).

%% Every handle is for reading.

-spec change_key_create(reg_handle(), string()) -> {error, eacces}.
change_key_create({win32reg, _}, _Path) -> {error, eacces}.

-spec delete_key(reg_handle()) -> {error, eacces}.
delete_key({win32reg, _}) -> {error, eacces}.

-spec set_value(reg_handle(), name(), value()) -> {error, eacces}.
set_value({win32reg, _}, _Name, _Value) -> {error, eacces}.

-spec delete_value(reg_handle(), name()) -> {error, eacces}.
delete_value({win32reg, _}, _Name) -> {error, eacces}.

-spec read_key(binary(), binary()) -> {ok, [string()], [{string(), value()}]} | {error, atom()}.
read_key(_Root, _Path) -> erlang:nif_error(undefined).
