%% stdlib/socket/clause_resolver.erl: name lookup around OTP's inet: its settings, and time limits.
%%
%% OTP's inet asks kernel's parameters and the service inet_db whenever it opens a socket. Starting those would double
%% the run of a short program, so their defaults are given from here for as long as nothing can have changed them.
%% vm/socket/lookup_builtins.cpp describes the builtins.
-module(clause_resolver).

-export([default_setting/3, choose_backend/0, within/3]).
%% Builtins.
-export([find_host/1, find_host/2, find_service/2, find_endpoints/2, find_names/2, host_name/0, interface_entries/1]).

-type host() :: {ok, string(), Aliases :: [string()], [inet:ip_address(), ...]} | {error, atom()}.

%% The result of a call into a service that has not started, if it is known without starting it.
-spec default_setting(module(), atom(), list()) -> {ok, term()} | unknown.
default_setting(application, get_env, [kernel, Key]) when
    Key =:= inet_default_connect_options; Key =:= inet_default_listen_options; Key =:= inet_default_udp_options
->
    unless(clause_services:is_wanted(kernel), undefined);
default_setting(inet_db, tcp_module, []) ->
    unless(may_have_settings(), inet_tcp);
default_setting(inet_db, udp_module, []) ->
    unless(may_have_settings(), inet_udp);
default_setting(inet_db, res_option, [lookup]) ->
    unless(may_have_settings(), [native]);
default_setting(inet_db, res_option, [inet6]) ->
    unless(may_have_settings(), false);
default_setting(_, _, _) ->
    unknown.

unless(true, _) -> unknown;
unless(false, Default) -> {ok, Default}.

may_have_settings() ->
    clause_services:is_wanted(inet_db) orelse os:getenv("ERL_INETRC") =/= false orelse
        (clause_services:is_wanted(kernel) andalso application:get_env(kernel, inetrc) =/= undefined).

%% For kernel's start. OTP leaves this to inet_db, which here may never run.
-spec choose_backend() -> ok.
choose_backend() ->
    case application:get_env(kernel, inet_backend) of
        {ok, Backend} when Backend =:= inet; Backend =:= socket -> persistent_term:put({kernel, inet_backend}, Backend);
        _ -> ok
    end.

%% Makes a lookup of inet's within a time limit, or the time that is left on a timer of inet:start_timer/1.
-spec within(timeout() | reference() | false, atom(), [term(), ...]) -> {ok, term()} | {error, atom()}.
within(None, Function, Arguments) when None =:= infinity; None =:= false ->
    apply(inet, Function, Arguments);
within(Timer, Function, Arguments) when is_reference(Timer) ->
    within(inet:timeout(Timer), Function, Arguments);
within(Timeout, Function, [Host | _] = Arguments) when is_integer(Timeout), Timeout >= 0 ->
    case Function =/= gethostbyaddr andalso is_address(Host) of
        true -> apply(inet, Function, Arguments);
        false -> in_worker(Timeout, Function, Arguments)
    end;
within(_, _, _) ->
    error(badarg).

is_address(Host) -> is_tuple(Host) orelse element(1, inet_parse:address(Host)) =:= ok.

%% The C library cannot be interrupted, but a process that waits for it can be abandoned.
in_worker(Timeout, Function, Arguments) ->
    Alias = alias([reply]),
    Worker = spawn(fun() -> Alias ! {Alias, outcome(Function, Arguments)} end),
    receive
        {Alias, Outcome} -> Outcome()
    after Timeout ->
        exit(Worker, kill),
        unalias(Alias),
        receive
            {Alias, Outcome} -> Outcome()
        after 0 -> {error, timeout}
        end
    end.

-dialyzer({no_return, outcome/2}).
outcome(Function, Arguments) ->
    try apply(inet, Function, Arguments) of
        Result -> fun() -> Result end
    catch
        Class:Reason:Stacktrace -> fun() -> erlang:raise(Class, Reason, Stacktrace) end
    end.

%%% Builtins

-spec find_host(inet:ip_address()) -> host().
find_host(_Ip) -> erlang:nif_error(undefined).

-spec find_host(string(), inet | inet6) -> host().
find_host(_Name, _Family) -> erlang:nif_error(undefined).

-spec find_service(term(), Protocol :: term()) -> {ok, inet:port_number() | string()} | {error, atom()}.
find_service(_NameOrPort, _Protocol) -> erlang:nif_error(undefined).

-spec find_endpoints(string() | undefined, string() | undefined) ->
    {ok, [{integer(), integer(), binary()}]} | {error, integer() | eagain}.
find_endpoints(_Host, _Service) -> erlang:nif_error(undefined).

-spec find_names(binary(), integer()) -> {ok, string(), string()} | {error, integer() | eagain}.
find_names(_Address, _Flags) -> erlang:nif_error(undefined).

-spec host_name() -> string().
host_name() -> erlang:nif_error(undefined).

-spec interface_entries(binary()) ->
    {ok, [{string(), integer(), binary(), binary(), binary(), binary()}]} | {error, atom()}.
interface_entries(_Namespace) -> erlang:nif_error(undefined).
