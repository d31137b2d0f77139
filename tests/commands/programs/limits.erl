%% Reaches each fixed limit, for limits_test.py.
-module(limits).
-export([main/1]).

main(["sizes"]) ->
    <<131, 80, Size:32, Deflated/binary>> = term_to_binary(lists:duplicate(1000, a), [compressed]),
    [
        io:format("~s ~s ~s~n", [Name, outcome(Make, Within), outcome(Make, Beyond)])
     || {Name, Make, Within, Beyond} <- [
            {atom, fun(N) -> list_to_atom(lists:duplicate(N, $a)) end, 255, 256},
            {integer, fun(N) -> 1 bsl (N - 1) end, 4194240, 4194241},
            {tuple, fun(N) -> erlang:make_tuple(N, 0) end, 16777215, 16777216},
            {arity, fun(N) -> apply(lists, seq, lists:duplicate(N, 1)) end, 2, 1024},
            {bitstring, fun(N) -> <<0:N>> end, 1 bsl 20, (1 bsl 43) + 1},
            {timeout, fun wait/1, (1 bsl 32) - 1, 1 bsl 32},
            {atomics, fun(N) -> atomics:new(N, []) end, 1000, (1 bsl 32) + 1},
            {compressed, fun(N) -> binary_to_term(<<131, 80, N:32, Deflated/binary>>) end, Size, Size - 1}
        ]
    ];
main(["atoms"]) ->
    %% Loading a module takes atoms too, so the modules that print are used first.
    io:format("~b", [erlang:system_info(atom_limit)]),
    Reason = exhaust(fun(N) -> binary_to_atom(integer_to_binary(N)) end, 0),
    io:format(" ~s~n", [Reason]);
main(["processes"]) ->
    Reason = exhaust(fun(_) -> spawn(timer, sleep, [infinity]) end, 0),
    io:format("~s ~b~n", [Reason, erlang:system_info(process_count)]);
main(["descriptors"]) ->
    Hold = fun(N) -> put(N, succeed(file:open("/dev/null", [read, raw]))) end,
    Listen = fun(_) -> succeed(gen_tcp:listen(0, [{ip, loopback}])) end,
    Start = fun(_) -> open_port({spawn, "cat"}, []) end,
    io:format("~s ~s ~s~n", [exhaust(Make, 0) || Make <- [Hold, Listen, Start]]).

succeed({ok, Value}) -> Value;
succeed({error, Reason}) -> error(Reason).

wait(Timeout) ->
    {Pid, Monitor} = spawn_monitor(fun() -> exit(outcome(fun(_) -> receive after Timeout -> ok end end, none)) end),
    ok = await_rest(Pid),
    exit(Pid, still_waiting),
    receive
        {'DOWN', Monitor, _, _, still_waiting} -> ok;
        {'DOWN', Monitor, _, _, Reason} -> error(Reason)
    end.

await_rest(Pid) ->
    case process_info(Pid, status) of
        {status, Status} when Status =/= waiting -> await_rest(Pid);
        _ -> ok
    end.

exhaust(Make, Count) ->
    case outcome(Make, Count) of
        ok -> exhaust(Make, Count + 1);
        Reason -> Reason
    end.

outcome(Make, Argument) ->
    try Make(Argument) of
        _ -> ok
    catch
        error:Reason -> Reason
    end.
