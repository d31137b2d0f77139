%% The stack trace of calling a fun with the wrong arity, or of calling what is no fun.
-module(refused_fun_traces).
-export([main/1]).
-export([tail/3, body/3, tail_apply/3, body_apply/3, hidden_apply/3]).

main(_) ->
    logger:set_primary_config(level, none),
    lists:foreach(fun try_calls/1, [fun(X) -> X end, fun lists:sort/1, no_fun]).

try_calls(Fun) ->
    [print(trace_of(Name, Fun)) || Name <- [tail, body, tail_apply, body_apply, hidden_apply]],
    {Pid, Monitor} = spawn_monitor(erlang, apply, [Fun, [1, 2]]),
    receive
        {'DOWN', Monitor, process, Pid, {_, Stack}} -> print(Stack)
    end.

trace_of(Name, Fun) ->
    try
        ?MODULE:Name(Fun, [1, 2], erlang)
    catch
        error:_:Stack -> lists:takewhile(fun(Frame) -> element(2, Frame) =/= trace_of end, Stack)
    end.

print(Stack) ->
    io:format("~0p~n", [[{Name, Arity, proplists:get_value(line, Place)} || {_, Name, Arity, Place} <- Stack]]).

tail(Fun, _, _) -> Fun(1, 2).
body(Fun, _, _) -> {Fun(1, 2)}.
tail_apply(Fun, Arguments, _) -> apply(Fun, Arguments).
body_apply(Fun, Arguments, _) -> {apply(Fun, Arguments)}.
hidden_apply(Fun, Arguments, Module) -> {Module:apply(Fun, Arguments)}.
