%% A NIF that native code calls itself may end in any way, and leaves nothing behind for the next call or process.
-module(hot_calls).
-export([main/1, varied/2]).

main(_) ->
    ok = erlang:load_nif("./library", 0),
    Callers = [spawn_monitor(fun() -> exit(mistakes(5000, [])) end) || _ <- lists:seq(1, 3)],
    [receive {'DOWN', Monitor, _, _, Found} -> io:format("mistakes: ~w~n", [Found]) end || {_, Monitor} <- Callers].

mistakes(0, Found) ->
    lists:sublist(Found, 5);
mistakes(Number, Found) ->
    Outcome = try varied(Number, Number rem 7) catch error:Reason -> {error, Reason} end,
    mistakes(Number - 1, [{Number, Outcome} || Outcome =/= expected(Number rem 50, Number)] ++ Found).

expected(3, _) -> 0;
expected(11, Number) -> {error, Number rem 7};
expected(17, _) -> {error, badarg};
expected(Remainder, Number) when Remainder =:= 23; Remainder =:= 29 -> -Number;
expected(37, Number) -> {Number rem 7, "on the heap"};
expected(_, Number) -> Number rem 7.

varied(_Number, _Other) -> erlang:nif_error(not_loaded).
