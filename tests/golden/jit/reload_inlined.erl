%% Native code that has inlined from another module follows its replacement, deletion and purging.
-module(reload_inlined).
-export([main/1]).

main(_) ->
    load(1),
    Fun = plugin:adder(10),
    Caller = spawn_link(fun serve/0),
    Round = fun(Label) -> io:format("~w: ~w ~w~n", [Label, ask(Caller), outcome(fun() -> repeat(Fun, 600, 0) end)]) end,
    Round(first),
    Waiter = spawn(fun() -> wait_inside(600) end),
    Monitor = monitor(process, Waiter),
    Waiter ! {ping, self()},
    receive inside -> ok end,
    load(2),
    Round(replaced),
    io:format("old code in use: ~w ~w~n", [check_process_code(Caller, plugin), check_process_code(Waiter, plugin)]),
    code:purge(plugin),
    receive {'DOWN', Monitor, process, _, Reason} -> io:format("waiter: ~w~n", [Reason]) end,
    Round(purged),
    code:delete(plugin),
    Round(deleted),
    code:purge(plugin),
    load(3),
    Round(loaded_again).

load(Version) ->
    Text = ["-module(plugin).", "-export([add/1, adder/1, around/1]).",
            "add(N) -> N + " ++ integer_to_list(Version) ++ ".", "adder(K) -> fun(N) -> add(N) + K end.",
            "around(Fun) -> {Fun()}."],
    Forms = [begin {ok, Tokens, _} = erl_scan:string(Line), {ok, Form} = erl_parse:parse_form(Tokens), Form end
             || Line <- Text],
    {ok, plugin, Beam} = compile:forms(Forms),
    {module, plugin} = code:load_binary(plugin, "plugin", Beam).

serve() ->
    receive From -> From ! {sum, outcome(fun() -> sum(600, 0) end)} end,
    serve().

ask(Caller) ->
    Caller ! self(),
    receive {sum, Sum} -> Sum end.

sum(0, Sum) -> Sum;
sum(N, Sum) -> sum(N - 1, plugin:add(Sum)).

repeat(_, 0, Sum) -> Sum;
repeat(Fun, N, Sum) -> repeat(Fun, N - 1, Fun(Sum)).

wait_inside(N) ->
    {ok} = plugin:around(fun() -> pause(N) end),
    wait_inside(N - 1).

pause(0) ->
    receive {ping, From} -> From ! inside end,
    receive never -> ok end;
pause(_) -> ok.

outcome(Fun) ->
    try Fun() catch error:{badfun, _} -> badfun; error:Reason -> Reason end.
