%% The programs of observing_test.py, chosen by the argument.
-module(observed).
-export([main/1]).

main(["wait"]) ->
    register(sleeper, spawn(timer, sleep, [1000000])),
    register(spinner, spawn(fun Spin() -> Spin() end)),
    open_port({spawn, "cat"}, []),
    timer:sleep(10),
    io:format("ready~n"),
    io:put_chars(io:get_line(""));
main(["compute"]) ->
    io:format("~p~n", [heavy(10) + light(1)]).

heavy(Millions) -> 1 + count(Millions * 1000000).

light(Millions) -> 2 + count(Millions * 1000000).

count(0) -> 0;
count(Left) -> count(Left - 1).
