%% cprof, eprof and fprof count the same calls, and a trace can be written to a file and read back.
-module(profilers).
-export([main/1, work/0, leaf/1]).

-include("../helpers/lines.hrl").

main(_) ->
    cprof:start(?MODULE, leaf),
    work(),
    cprof:pause(),
    show("cprof", cprof:analyse(?MODULE)),
    cprof:stop(),

    {ok, _} = eprof:start(),
    {ok, _} = eprof:profile([], fun ?MODULE:work/0, {?MODULE, leaf, 1}),
    show("eprof", [{Function, Calls} || {_, Functions} <- eprof:dump(), {Function, {Calls, _}} <- Functions]),
    eprof:stop(),

    fprof:apply(?MODULE, work, [], [{file, "calls.trace"}]),
    quietly(fun() -> ok = profile("calls.trace"), ok = fprof:analyse([{dest, "analysis"}]) end),
    {ok, Analysis} = file:consult("analysis"),
    show("fprof", [{[Caller || {Caller, _, _, _} <- Callers], Calls}
                   || {Callers, {{?MODULE, leaf, 1}, Calls, _, _}, _} <- Analysis]),

    {Pid, Monitor} = spawn_monitor(fun() -> receive go -> garbage_collect() end end),
    erlang:trace(Pid, true, [running, garbage_collection]),
    Pid ! go,
    receive {'DOWN', Monitor, _, _, _} -> ok end,
    show("events", [receive {trace, Pid, Tag, _} -> Tag end || Tag <- [in, gc_major_start, gc_major_end]]).

%% Given the file itself, fprof links to its reader only after starting it, and fails if that has finished by then.
profile(File) ->
    {ok, Profiler} = fprof:profile([start]),
    Main = self(),
    dbg:trace_client(file, File, {fun(end_of_trace, _) -> Main ! end_of_trace; (Event, _) -> Profiler ! Event end, []}),
    receive end_of_trace -> fprof:profile([stop]) end.

%% fprof's server prints its progress.
quietly(Fun) ->
    {ok, Log} = file:open("progress", [write]),
    Leader = group_leader(),
    group_leader(Log, self()),
    group_leader(Log, whereis(fprof_server)),
    Fun(),
    group_leader(Leader, self()).

work() -> repeat(300, 0).

repeat(0, Sum) -> Sum;
repeat(N, Sum) -> repeat(N - 1, Sum + leaf(N)).

leaf(N) -> N * 2.
