%% stdlib/erlang.erl: the functions of `erlang` that are not builtins.
-module(erlang).

-export([halt/0, halt/1, halt/2]).
-export([load_module/2, delete_module/1, purge_module/1, check_process_code/2, check_process_code/3]).
-export([call_on_load_function/1, finish_after_on_load/2]).
-export([system_info/1, system_flag/2, statistics/1, memory/0, memory/1]).
-export([is_alive/0, nodes/0, nodes/1, nodes/2, disconnect_node/1, monitor_node/2, monitor_node/3]).
-export([get_cookie/0, get_cookie/1, set_cookie/1, set_cookie/2]).

%% The frame of the function that uses this heads the stack trace, as a builtin's would.
-define(FAIL(Reason, Arguments), error(Reason, Arguments, [{error_info, #{module => erl_erts_errors}}])).
-define(BADARG(Arguments), ?FAIL(badarg, Arguments)).
-define(BADOPT(Arguments), error(badarg, Arguments, [{error_info, #{module => erl_erts_errors, cause => badopt}}])).

-type halt_status() :: non_neg_integer() | abort | string().
-type node_kind() :: clause_node:kind().

%%% Ending

-spec halt() -> no_return().
halt() -> halt_now(0, true, default_flush_timeout()).

-spec halt(halt_status()) -> no_return().
halt(Status) ->
    is_halt_status(Status) orelse ?BADARG([Status]),
    halt_now(Status, true, default_flush_timeout()).

-spec halt(halt_status(), [{flush, boolean()} | {flush_timeout, timeout()}]) -> no_return().
halt(Status, Options) ->
    is_halt_status(Status) orelse ?BADARG([Status, Options]),
    case halt_options(Options, true, default_flush_timeout()) of
        {Flush, Timeout} -> halt_now(Status, Flush, Timeout);
        error -> ?BADOPT([Status, Options])
    end.

default_flush_timeout() ->
    case clause_flags:emulator(zhft) of
        undefined -> infinity;
        Timeout -> Timeout
    end.

is_halt_status(Status) when is_integer(Status) -> Status >= 0;
is_halt_status(Status) -> Status =:= abort orelse io_lib:char_list(Status).

halt_options([], Flush, Timeout) ->
    {Flush, Timeout};
halt_options([{flush, Flush} | Rest], _, Timeout) when is_boolean(Flush) ->
    halt_options(Rest, Flush, Timeout);
halt_options([{flush_timeout, Timeout} | Rest], Flush, _) when
    Timeout =:= infinity; is_integer(Timeout), Timeout >= 0, Timeout < 1 bsl 31
->
    halt_options(Rest, Flush, Timeout);
halt_options(_, _, _) ->
    error.

-spec halt_now(halt_status(), boolean(), timeout()) -> no_return().
halt_now(abort, _Flush, _Timeout) ->
    clause_system:abort();
halt_now(Status, Flush, Timeout) ->
    _ = Timeout =:= infinity orelse clause_system:limit_halt(Timeout),
    Flush andalso clause_process:pending_reports() > 0 andalso clause_process:await_reports(),
    Flush andalso clause_services:is_wanted(kernel) andalso clause_exit:flush_logger(),
    case is_integer(Status) of
        true ->
            clause_system:halt(Status band 255, Flush);
        false ->
            clause_system:halt_with_message(unicode:characters_to_binary([Status, $\n]))
    end.

%%% Code

-spec load_module(module(), binary()) -> {module, module()} | {error, badfile | not_purged | on_load}.
load_module(Module, Beam) when is_atom(Module), is_binary(Beam) ->
    case clause_code:prepare_as(Module, Beam) of
        {ok, Prepared} ->
            case clause_code:has_on_load(Prepared) of
                true ->
                    Module = clause_code_server:call({hold, {Module, [], Prepared}}),
                    {error, on_load};
                false ->
                    clause_code_server:call({publish, {Module, [], Prepared}})
            end;
        {error, _} ->
            {error, badfile}
    end;
load_module(Module, Beam) ->
    ?BADARG([Module, Beam]).

%% These two complete a load for which load_module/2 or finish_loading/1 gave `on_load`.
-spec call_on_load_function(module()) -> term().
call_on_load_function(Module) ->
    case clause_code_server:read({held, Module}) of
        {_, _, Prepared} -> clause_code:run_on_load(Prepared);
        none -> ?BADARG([Module])
    end.

-spec finish_after_on_load(module(), boolean()) -> true.
finish_after_on_load(Module, Keeps) ->
    is_boolean(Keeps) andalso clause_code_server:call({release, Module, Keeps}) orelse ?BADARG([Module, Keeps]).

-spec delete_module(module()) -> true | undefined.
delete_module(Module) ->
    is_atom(Module) andalso not check_old_code(Module) orelse ?BADARG([Module]),
    clause_code:delete(Module) orelse undefined.

-spec purge_module(module()) -> true.
purge_module(Module) ->
    is_atom(Module) andalso check_old_code(Module) orelse ?BADARG([Module]),
    code:purge(Module),
    true.

-spec check_process_code(pid(), module()) -> boolean().
check_process_code(Pid, Module) when is_pid(Pid), node(Pid) =:= node(), is_atom(Module) ->
    clause_code:runs_old_code(Pid, Module);
check_process_code(Pid, Module) ->
    ?BADARG([Pid, Module]).

-spec check_process_code(pid(), module(), [{async, term()} | {allow_gc, boolean()}]) -> boolean() | async.
check_process_code(Pid, Module, Options) ->
    case is_pid(Pid) andalso node(Pid) =:= node() andalso is_atom(Module) andalso check_mode(Options, sync) of
        sync ->
            clause_code:runs_old_code(Pid, Module);
        {async, Id} ->
            Caller = self(),
            spawn(fun() -> Caller ! {check_process_code, Id, clause_code:runs_old_code(Pid, Module)} end),
            async;
        false ->
            ?BADARG([Pid, Module, Options])
    end.

check_mode([], Mode) -> Mode;
check_mode([{async, _} = Mode | Rest], _) -> check_mode(Rest, Mode);
check_mode([{allow_gc, Flag} | Rest], Mode) when is_boolean(Flag) -> check_mode(Rest, Mode);
check_mode(_, _) -> false.

%%% The system

-spec system_info(term()) -> term().
system_info(scheduler_id) ->
    %% Libraries ask this for each request, to choose a table or a worker.
    clause_system:scheduler_id();
system_info(Item) ->
    case clause_system_info:item(Item) of
        {ok, Value} -> Value;
        error -> ?BADARG([Item])
    end.

-spec system_flag(atom(), term()) -> term().
system_flag(Flag, Value) ->
    case clause_system_flag:set(Flag, Value) of
        {ok, Old} -> Old;
        error -> ?BADARG([Flag, Value]);
        unknown_flag -> ?BADOPT([Flag, Value]);
        notsup -> ?FAIL(notsup, [Flag, Value])
    end.

-spec statistics(atom()) -> term().
statistics(Item) ->
    case clause_statistics:statistics(Item) of
        {ok, Value} -> Value;
        error -> ?BADARG([Item])
    end.

-spec memory() -> [{atom(), non_neg_integer()}].
memory() -> clause_statistics:memory(clause_statistics:memory_kinds()).

-spec memory(atom() | [atom()]) -> non_neg_integer() | [{atom(), non_neg_integer()}].
memory(Kinds) ->
    IsKind = fun(Kind) -> lists:member(Kind, clause_statistics:memory_kinds()) end,
    case IsKind(Kinds) of
        true ->
            [{_, Bytes}] = clause_statistics:memory([Kinds]),
            Bytes;
        false ->
            is_list_of(IsKind, Kinds) orelse ?BADARG([Kinds]),
            clause_statistics:memory(Kinds)
    end.

is_list_of(Test, [Element | Rest]) -> Test(Element) andalso is_list_of(Test, Rest);
is_list_of(_Test, Rest) -> Rest =:= [].

%%% Nodes

-spec is_alive() -> boolean().
is_alive() -> clause_node:is_alive().

-spec nodes() -> [node()].
nodes() -> [Node || {Node, _, visible, _} <- clause_node:connections()].

-spec nodes(node_kind() | [node_kind()]) -> [node()].
nodes(Kinds) ->
    case nodes_of(Kinds) of
        error -> ?BADARG([Kinds]);
        Nodes -> [Node || {Node, _} <- Nodes]
    end.

-spec nodes(node_kind() | [node_kind()], #{connection_id | node_type => boolean()}) -> [{node(), map()}].
nodes(Kinds, Options) ->
    IsOption = fun({Key, Flag}) -> lists:member(Key, [connection_id, node_type]) andalso is_boolean(Flag) end,
    case is_map(Options) andalso lists:all(IsOption, maps:to_list(Options)) andalso nodes_of(Kinds) of
        Nodes when is_list(Nodes) ->
            IsWanted = fun(Key, _) -> maps:get(Key, Options, false) end,
            [{Node, maps:filter(IsWanted, Facts)} || {Node, Facts} <- Nodes];
        _ ->
            ?BADARG([Kinds, Options])
    end.

nodes_of(Kind) when is_atom(Kind) ->
    nodes_of([Kind]);
nodes_of(Kinds) ->
    case is_list_of(fun(Kind) -> lists:member(Kind, [visible, hidden, connected, this, known]) end, Kinds) of
        true -> clause_node:nodes(Kinds);
        false -> error
    end.

-spec disconnect_node(node()) -> boolean() | ignored.
disconnect_node(Node) -> net_kernel:disconnect(Node).

-spec monitor_node(node(), boolean()) -> true.
monitor_node(Node, Flag) when is_atom(Node), is_boolean(Flag) ->
    Node =:= node() orelse clause_node:monitor_node(Node, Flag) orelse ?FAIL(notalive, [Node, Flag]);
monitor_node(Node, Flag) ->
    ?BADARG([Node, Flag]).

-spec monitor_node(node(), boolean(), [allow_passive_connect]) -> true.
monitor_node(Node, Flag, Options) ->
    is_list_of(fun(Option) -> Option =:= allow_passive_connect end, Options) orelse ?BADARG([Node, Flag, Options]),
    _ = Options =/= [] andalso Flag =:= true andalso is_atom(Node) andalso net_kernel:passive_cnct(Node),
    erlang:monitor_node(Node, Flag).

%% OTP's auth holds the cookies, and runs only while the node is alive.
-spec get_cookie() -> atom().
get_cookie() -> erlang:get_cookie(node()).

-spec get_cookie(node()) -> atom().
get_cookie(Node) when is_atom(Node) ->
    case whereis(auth) of
        undefined -> nocookie;
        _ -> auth:get_cookie(Node)
    end;
get_cookie(Node) ->
    ?BADARG([Node]).

-spec set_cookie(atom()) -> true.
set_cookie(Cookie) when is_atom(Cookie) -> give_cookie(node(), Cookie);
set_cookie(Cookie) -> ?BADARG([Cookie]).

-spec set_cookie(node(), atom()) -> true.
set_cookie(Node, Cookie) when is_atom(Node), Node =/= nonode@nohost, is_atom(Cookie) -> give_cookie(Node, Cookie);
set_cookie(Node, Cookie) -> ?BADARG([Node, Cookie]).

give_cookie(Node, Cookie) ->
    whereis(auth) =/= undefined orelse error(distribution_not_started),
    auth:set_cookie(Node, Cookie).
