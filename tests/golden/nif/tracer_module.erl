%% A module of NIFs as a tracer: it chooses its events, has a callback for calls, and can ask to be removed.
-module(tracer_module).
-export([main/1, enabled/3, trace/5, trace_call/5, double/1]).

-include("../helpers/lines.hrl").

main(_) ->
    ok = erlang:load_nif("./tracer_module", 0),
    Self = self(),
    {Collector, Monitor} = spawn_monitor(fun() -> exit([receive Event -> Event end || _ <- [1, 2, 3]]) end),
    Worker = spawn_link(fun() ->
        receive go -> ok end,
        register(worker, self()),
        unregister(worker),
        ?MODULE:double(21),
        Self ! done,
        receive never -> ok end
    end),
    State = {Collector, unregister},
    erlang:trace(Worker, true, [procs, call, timestamp, {tracer, ?MODULE, State}]),
    erlang:trace_pattern({?MODULE, double, 1}, [{'_', [], [{message, noted}, {return_trace}]}]),
    show("tracer", erlang:trace_info(Worker, tracer) =:= {tracer, {?MODULE, State}}),
    Worker ! go,
    receive {'DOWN', Monitor, _, _, Events} -> [show("event", sorted(Event)) || Event <- Events] end,
    receive done -> show("removed", erlang:trace_info(Worker, flags)) end,
    show("no tracer", [try erlang:trace(Worker, true, [{tracer, M, []}]) catch error:Why -> Why end || M <- [lists, absent]]).

sorted({Callback, Tag, Subject, Options}) -> {Callback, Tag, Subject, lists:sort(maps:to_list(Options))}.

double(Number) -> 2 * Number.

enabled(_, _, _) -> erlang:nif_error(not_loaded).
trace(_, _, _, _, _) -> erlang:nif_error(not_loaded).
trace_call(_, _, _, _, _) -> erlang:nif_error(not_loaded).
