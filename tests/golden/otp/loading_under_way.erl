%% What other processes see while code is being loaded or deleted.
-module(loading_under_way).
-export([main/1]).

-include("../helpers/results.hrl").
-include("../helpers/processes.hrl").

main(_) ->
    fact("a call waits for on_load", call_during_on_load()),
    fact("a child has entered the code that its parent deletes", deleted_after_spawn()),
    fact("a module that is nowhere", code:ensure_loaded(loading_under_way_absent)),
    show("a chunk of what is no binary", fun() -> code:get_chunk(id(<<1:3>>), "Code") end).

call_during_on_load() ->
    register(tester, self()),
    Beam = compiled(["-module(slow).", "-export([value/0]).", "-on_load(start/0).",
                     "start() -> tester ! {loading, self()}, receive go -> ok end.", "value() -> 42."]),
    spawn(fun() -> code:load_binary(slow, "", Beam) end),
    Runner = receive {loading, Pid} -> Pid end,
    {Caller, Monitor} = spawn_monitor(fun() -> exit(slow:value()) end),
    await(fun() -> lists:member(process_info(Caller, status), [{status, waiting}, undefined]) end),
    Runner ! go,
    down(Monitor).

%% With more schedulers, the child might still be starting on another.
deleted_after_spawn() ->
    erlang:system_flag(schedulers_online, 1),
    Beam = compiled(["-module(waits).", "-export([run/0]).", "run() -> receive stop -> ok end."]),
    {module, waits} = code:load_binary(waits, "", Beam),
    timer:sleep(1),
    spawn(waits, run, []),
    true = code:delete(waits),
    code:purge(waits).

compiled(Lines) ->
    Forms = [element(2, erl_parse:parse_form(element(2, erl_scan:string(Line)))) || Line <- Lines],
    {ok, _, Beam} = compile:forms(Forms),
    Beam.
