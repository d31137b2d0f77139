%% The program of nif_test.py. The argument names what it does with its library.
-module(troubles).
-export([main/1, fault/0, dirty_fault/0, give_up/0, overflow/0, for_ever/1]).
-nifs([fault/0, dirty_fault/0, give_up/0, overflow/0, block/2, for_ever/1, start_child/0, wait_for_child/1]).

main([What]) ->
    case erlang:load_nif("./troubles", 0) of
        ok -> run(What);
        {error, {Reason, Text}} -> io:format("~w: ~ts~n", [Reason, Text])
    end.

run("crash:" ++ Name) ->
    io:format("before~n"),
    io:format("~w~n", [caller(list_to_atom(Name))]);
run("memory") ->
    [io:format("~w~n", [outcome(Fun)]) || Fun <- [fun() -> hoard(100000, 0, []) end, fun() -> hoard(0, 100000, []) end,
                                                  fun() -> churn(4000) end, fun() -> block(0, 1 bsl 30) end]];
run("stuck") ->
    spawn(?MODULE, for_ever, [self()]),
    receive inside -> ok end,
    %% Only code of another module can outlast the purge.
    Source = "true = code:delete(troubles), io:format(\"killed in purge: ~w~n\", [code:purge(troubles)]).",
    {ok, Expressions} = erl_parse:parse_exprs(element(2, erl_scan:string(Source))),
    erl_eval:exprs(Expressions, []);
run("child") ->
    Child = start_child(),
    io:format("~p ~w~n", [os:cmd("echo ours"), wait_for_child(Child)]).

caller(Name) -> {?MODULE:Name()}.

outcome(Fun) ->
    {_, Monitor} = spawn_monitor(fun() -> exit(Fun()) end),
    receive {'DOWN', Monitor, _, _, Reason} -> Reason end.

hoard(Inside, Outside, Blocks) -> hoard(Inside, Outside, [block(Inside, Outside) | Blocks]).

churn(0) -> survived;
churn(Left) -> block(0, 200000), churn(Left - 1).

fault() -> erlang:nif_error(not_loaded).
dirty_fault() -> erlang:nif_error(not_loaded).
give_up() -> erlang:nif_error(not_loaded).
overflow() -> erlang:nif_error(not_loaded).
block(_, _) -> erlang:nif_error(not_loaded).
for_ever(_) -> erlang:nif_error(not_loaded).
start_child() -> erlang:nif_error(not_loaded).
wait_for_child(_) -> erlang:nif_error(not_loaded).
