%% What a process has from a module outlasts the module's purge, and the reuse of its memory by many later versions.
%% no-gc-stress: it runs the compiler on a string of 8,000 characters, and each collection scans the whole stack
-module(purged_code).
-export([main/1]).

-define(HOT, 600).
-define(LATER_VERSIONS, 80).

main(_) ->
    [First | Others] = [compile_version(Version) || Version <- [1, 2, 3]],
    load(First),
    Table = ets:new(funs, []),
    ets:insert(Table, {adder, plugin:adder(10)}),
    Holders = [start(Hold) || Hold <- [fun hold_constant/1, fun hold_inlined/1, fun hold_trace/1, fun hold_mail/1]],
    [replace(lists:nth(1 + Round rem 2, Others)) || Round <- lists:seq(1, ?LATER_VERSIONS)],
    [io:format("~p~n", [finish(Holder)]) || Holder <- Holders],
    Adder = ets:lookup_element(Table, adder, 2),
    io:format("purged fun: ~w of ~w~n", [try Adder(1) catch error:{Why, _} -> Why end, erlang:fun_info(Adder, module)]),
    replace(First),
    io:format("the same code again: ~w~n", [Adder(1)]).

compile_version(Version) ->
    Number = integer_to_list(Version),
    Text = ["-module(plugin).", "-export([constant/0, small/0, adder/1, fail/1]).",
            "constant() -> \"" ++ lists:duplicate(8000, $0 + Version) ++ "\".",
            "small() -> {version, [" ++ Number ++ "]}.",
            "adder(K) -> fun(N) -> N + K + " ++ Number ++ " end.",
            "fail(N) -> {N} = N."],
    Forms = [begin {ok, Tokens, _} = erl_scan:string(Line), {ok, Form} = erl_parse:parse_form(Tokens), Form end
             || Line <- Text],
    {ok, plugin, Beam} = compile:forms(Forms),
    Beam.

load(Beam) -> {module, plugin} = code:load_binary(plugin, "plugin", Beam).

replace(Beam) ->
    load(Beam),
    false = code:purge(plugin),
    8000 = length(plugin:constant()),
    Adder = plugin:adder(0),
    lists:foldl(fun(_, Sum) -> Adder(Sum) end, 0, lists:seq(1, ?HOT)).

start(Hold) ->
    Self = self(),
    Pause = fun() -> Self ! {self(), holding}, receive finish -> ok end end,
    Pid = spawn_link(fun() -> Self ! {self(), Hold(Pause)} end),
    receive {Pid, holding} -> Pid end.

finish(Pid) ->
    Pid ! finish,
    receive {Pid, Result} -> Result end.

hold_constant(Pause) ->
    Constant = plugin:constant(),
    Pause(),
    {constant, length(Constant), lists:usort(Constant)}.

hold_inlined(Pause) ->
    [inlining(fun() -> ok end) || _ <- lists:seq(1, ?HOT)],
    {inlined, inlining(Pause), inlining(fun() -> ok end)}.

inlining(Pause) ->
    Small = plugin:small(),
    Pause(),
    Small.

%% The trace is not built until after the pause.
hold_trace(Pause) ->
    try
        try plugin:fail(1) after Pause() end
    catch
        error:Reason:Trace -> {trace, Reason, is_list(Trace)}
    end.

hold_mail(Pause) ->
    self() ! {mail, plugin:small()},
    Pause(),
    receive {mail, _} = Mail -> Mail end.
