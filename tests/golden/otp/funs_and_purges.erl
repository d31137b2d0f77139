%% Which load of a module a fun runs, which processes a purge therefore finds, and what a failed on_load leaves behind.
%% otp: 29
-module(funs_and_purges).
-export([main/1]).

main(_) ->
    [First, Second] = [plugin(Version) || Version <- [1, 2]],
    load(First),
    same_code_again(First),
    names(First, Second),
    only_calling_funs(Second),
    failed_on_load().

same_code_again(First) ->
    Waiter = plugin:waiter(),
    load(First),
    Self = self(),
    Pid = spawn(fun() -> Waiter(Self) end),
    receive waiting -> ok end,
    io:format("a fun of an earlier, equal load is purged: ~p~n", [code:purge(plugin)]),
    Pid ! stop.

names(First, Second) ->
    Waiter = plugin:waiter(),
    load(Second),
    io:format("old: ~p~n", [erlang:fun_info(Waiter, name)]),
    code:purge(plugin),
    Decoded = binary_to_term(term_to_binary(Waiter)),
    io:format("purged: ~p~n", [[erlang:fun_info(Fun, name) || Fun <- [Waiter, Decoded]]]),
    load(First),
    io:format("loaded again: ~p~n", [[erlang:fun_info_mfa(Fun) || Fun <- [Waiter, Decoded]]]),
    code:purge(plugin).

only_calling_funs(Second) ->
    Spinner = plugin:spinner(),
    Pid = spawn(fun() -> Spinner(Spinner, 0) end),
    await_spinning(Pid),
    load(Second),
    io:format("a loop of funs is in old code: ~p~n", [erlang:check_process_code(Pid, plugin)]),
    exit(Pid, kill).

await_spinning(Pid) ->
    {reductions, Reductions} = process_info(Pid, reductions),
    Reductions > 1000 orelse await_spinning(Pid).

failed_on_load() ->
    register(tester, self()),
    Beam = beam(["-module(failing).", "-on_load(start/0).",
                 "start() ->"
                 "    Self = self(),"
                 "    Pid = spawn(fun() -> Self ! waiting, receive stop -> ok end end),"
                 "    receive waiting -> tester ! {Pid, fun() -> works end}, no end."]),
    io:format("~p~n", [code:load_binary(failing, "failing", Beam)]),
    receive {Pid, Fun} -> ok end,
    Monitor = monitor(process, Pid),
    receive {'DOWN', Monitor, process, Pid, _} -> io:format("its process has ended~n") end,
    io:format("its fun: ~p~n", [try Fun() catch error:Reason -> Reason end]).

plugin(Version) ->
    beam(["-module(plugin).", "-export([waiter/0, spinner/0]).",
          "waiter() -> fun(Pid) -> Pid ! waiting, receive stop -> " ++ integer_to_list(Version) ++ " end end.",
          "spinner() -> fun(Self, Count) -> Self(Self, Count + 1) end."]).

beam(Texts) ->
    {ok, _, Beam} = compile:forms([form(Text) || Text <- Texts]),
    Beam.

form(Text) ->
    {ok, Tokens, _} = erl_scan:string(Text),
    {ok, Form} = erl_parse:parse_form(Tokens),
    Form.

load(Beam) -> {module, plugin} = code:load_binary(plugin, "plugin", Beam).
