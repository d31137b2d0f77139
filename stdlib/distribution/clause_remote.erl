%% stdlib/distribution/clause_remote.erl: gives a packed service's running node one command, such as `stop`, and ends.
%% vm/launch/remote_commands.cpp starts the node that this runs on.
-module(clause_remote).

-export([start/0]).

-define(POLL_MILLISECONDS, 20).

-spec start() -> no_return().
start() ->
    [Name, Command | Arguments] = init:get_plain_arguments(),
    Node = with_host(Name),
    net_kernel:connect_node(Node) orelse fail("~ts is not running, or has another cookie", [Node]),
    try
        run(Command, Arguments, Node)
    catch
        error:{exception, Reason, Stacktrace} -> fail("~ts", [erl_error:format_exception(error, Reason, Stacktrace)]);
        Class:Reason -> fail("~ts", [erl_error:format_exception(Class, Reason, [])])
    end,
    halt(0).

with_host(Name) ->
    [_, OwnHost] = string:split(atom_to_list(node()), "@"),
    list_to_atom(case lists:member($@, Name) of true -> Name; false -> Name ++ "@" ++ OwnHost end).

run("ping", [], _Node) ->
    io:put_chars("pong\n");
run("pid", [], Node) ->
    io:format("~ts~n", [erpc:call(Node, os, getpid, [])]);
run("restart", [], Node) ->
    erpc:call(Node, init, restart, []);
run("reboot", [], Node) ->
    erpc:call(Node, init, reboot, []);
run("stop", [], Node) ->
    monitor_node(Node, true),
    erpc:cast(Node, init, stop, []),
    receive
        {nodedown, Node} -> await_free_name(Node)
    end;
run("rpc", [Module, Function | Words], Node) ->
    {value, Arguments, _} = erl_eval:exprs(parse(case Words of [] -> ["[]"]; _ -> Words end), erl_eval:new_bindings()),
    is_list(Arguments) orelse fail("rpc takes the function's arguments as a list, such as '[1, two]'", []),
    io:format("~tp~n", [erpc:call(Node, list_to_atom(Module), list_to_atom(Function), Arguments)]);
run("eval", [_ | _] = Words, Node) ->
    {value, Value, _} = erpc:call(Node, erl_eval, exprs, [parse(Words), []]),
    io:format("~tp~n", [Value]);
run("rpc", _, _Node) ->
    fail("rpc needs a module and a function", []);
run("eval", _, _Node) ->
    fail("eval needs an expression", []);
run(Command, _, _Node) ->
    fail("~ts takes no arguments", [Command]).

%% So that the service can be started again at once.
await_free_name(Node) ->
    case net_kernel:connect_node(Node) of
        true ->
            timer:sleep(?POLL_MILLISECONDS),
            await_free_name(Node);
        false ->
            ok
    end.

parse(Words) ->
    case clause_eval:parse(lists:append(lists:join(" ", Words))) of
        {ok, Expressions} -> Expressions;
        {error, {_, Module, What}} -> fail("~ts", [Module:format_error(What)])
    end.

-spec fail(io:format(), list()) -> no_return().
fail(Format, Arguments) ->
    io:format(standard_error, "~ts~n", [string:trim(io_lib:format(Format, Arguments))]),
    halt(1).
