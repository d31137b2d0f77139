%% stdlib/socket/inet_gethost_native.erl: the lookup method `native`. Where OTP runs a helper program, Clause calls the
%% C library on the blocking pool.
%%
%% Runs in the calling process.
-module(inet_gethost_native).

-export([gethostbyname/1, gethostbyname/2, gethostbyaddr/1, control/1]).

-include_lib("kernel/include/inet.hrl").

-type result() :: {ok, #hostent{}} | {error, atom()}.

-spec gethostbyname(inet:hostname()) -> result().
gethostbyname(Name) -> gethostbyname(Name, inet).

%% A name that spells an address is not looked up.
-spec gethostbyname(inet:hostname(), inet | inet6) -> result().
gethostbyname(Name, Family) when is_atom(Name) ->
    gethostbyname(atom_to_list(Name), Family);
gethostbyname(Name, Family) when is_list(Name), (Family =:= inet orelse Family =:= inet6) ->
    case {inet_parse:address(Name), Family} of
        {{ok, {_, _, _, _} = Ip}, inet} -> host_entry({ok, Name, [], [Ip]});
        {{ok, {_, _, _, _, _, _, _, _} = Ip}, inet6} -> host_entry({ok, Name, [], [Ip]});
        {{ok, _}, _} -> {error, notfound};
        {{error, _}, _} -> host_entry(find_host(Name, Family))
    end;
gethostbyname(_, _) ->
    {error, formerr}.

%% `localhost` is known even where there is no file of hosts.
find_host(Name, Family) ->
    case clause_resolver:find_host(Name, Family) of
        {error, notfound} when Name =:= "localhost" -> {ok, Name, [], [inet:translate_ip(loopback, Family)]};
        Result -> Result
    end.

-spec gethostbyaddr(inet:ip_address() | string() | atom()) -> result().
gethostbyaddr(Text) when is_atom(Text) ->
    gethostbyaddr(atom_to_list(Text));
gethostbyaddr(Text) when is_list(Text) ->
    case inet_parse:address(Text) of
        {ok, Ip} -> gethostbyaddr(Ip);
        {error, _} -> {error, formerr}
    end;
gethostbyaddr(Ip) ->
    case inet:is_ip_address(Ip) of
        true -> host_entry(clause_resolver:find_host(Ip));
        false -> {error, formerr}
    end.

host_entry({ok, Name, Aliases, [{_, _, _, _} | _] = Ips}) ->
    {ok, #hostent{h_name = Name, h_aliases = Aliases, h_addrtype = inet, h_length = 4, h_addr_list = Ips}};
host_entry({ok, Name, Aliases, Ips}) ->
    {ok, #hostent{h_name = Name, h_aliases = Aliases, h_addrtype = inet6, h_length = 16, h_addr_list = Ips}};
host_entry(Error) ->
    Error.

%% There is no helper to restart, and the C library notices changed settings by itself.
-spec control(term()) -> ok | {error, formerr}.
control(soft_restart) -> ok;
control({debug_level, Level}) when is_integer(Level) -> ok;
control(_) -> {error, formerr}.
