%% The programs of seed_test.py, chosen by the argument.
-module(seeded).
-export([main/1]).

main(["mixture"]) ->
    Main = self(),
    Workers = [spawn_link(fun() -> work(Main, Name, 12) end) || Name <- ["a", "b", "c", "d"]],
    [
        receive
            Report -> io:format("~p~n", [Report])
        end
     || _ <- Workers, _ <- lists:seq(1, 12)
    ],
    logger:notice("logged"),
    io:format("~p~n", [{os:system_time(), process_info(self(), reductions)}]);
main(["random"]) ->
    io:format("~p~n", [rand:uniform(1 bsl 60)]);
main(["hour"]) ->
    erlang:send_after(timer:minutes(30), self(), half),
    timer:sleep(timer:hours(1)),
    io:format("~p ~p~n", [process_info(self(), messages), calendar:universal_time() >= {{2020, 1, 1}, {1, 0, 0}}]),
    io:format("~p~n", [erlang:monotonic_time(second)]);
main(["busy"]) ->
    spawn(fun Spin() -> Spin() end),
    timer:sleep(20),
    io:format("woken~n");
main(["child"]) ->
    Port = open_port({spawn, "sh -c 'sleep 0.2; echo late'"}, []),
    receive
        {Port, {data, Text}} -> io:put_chars(Text)
    after 60000 -> io:format("the clock jumped~n")
    end;
main(["flood"]) ->
    Line = lists:duplicate(1000, $x),
    Print = fun(Name) -> [io:format("~s ~s~n", [Name, Line]) || _ <- lists:seq(1, 1000)] end,
    {_, Monitor} = spawn_monitor(fun() -> Print("a") end),
    Print("b"),
    receive
        {'DOWN', Monitor, _, _, _} -> ok
    end;
main(["input"]) ->
    io:put_chars(io:get_line("")),
    await_turn();
main(["deadlock"]) ->
    io:format("before~n"),
    register(left, self()),
    {Right, _} = spawn_monitor(fun await_turn/0),
    register(right, Right),
    Right ! unexpected,
    await_turn().

await_turn() ->
    receive
        turn -> ok
    end.

work(_Main, _Name, 0) ->
    ok;
work(Main, Name, Rounds) ->
    Sum = lists:sum([rand:uniform(9) || _ <- lists:seq(1, rand:uniform(300))]),
    ok = file:write_file(Name, integer_to_list(Sum)),
    {ok, Text} = file:read_file(Name),
    timer:sleep(rand:uniform(2) - 1),
    Main ! {Name, Text, make_ref(), erlang:monotonic_time(), erlang:unique_integer()},
    work(Main, Name, Rounds - 1).
