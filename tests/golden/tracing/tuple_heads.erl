%% The head of a match specification for tracing may list the arguments in a tuple. One without a clause is an error.
-module(tuple_heads).
-export([main/1, pair/2]).

main(_) ->
    Spec = [{{1, '$1'}, [], [{message, '$_'}]}],
    io:format("~p~n", [[erlang:match_spec_test(Arguments, Spec, trace) || Arguments <- [[1, 2], [2, 2], [1]]]]),
    io:format("~p~n", [element(1, erlang:match_spec_test([1], [], trace))]),
    1 = erlang:trace_pattern({?MODULE, pair, 2}, Spec, []),
    io:format("~p~n", [erlang:trace_info({?MODULE, pair, 2}, match_spec)]),
    Caller = spawn(fun() -> receive go -> [?MODULE:pair(First, second) || First <- [0, 1]] end end),
    erlang:trace(Caller, true, [call]),
    Caller ! go,
    receive
        {trace, Caller, call, Call, Message} -> io:format("~p ~p~n", [Call, Message])
    end.

pair(First, Second) -> {First, Second}.
