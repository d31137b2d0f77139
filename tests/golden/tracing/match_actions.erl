%% The actions of match specifications, meta tracing, patterns for modules that load later, and what is refused.
-module(match_actions).
-export([main/1, step/1, count_down/1]).

main(_) ->
    Step = {?MODULE, step, 1},
    Switch = [{[on], [], [{silent, false}]}, {[off], [], [{silent, true}]}, {'_', [], []}],
    trace("silent", [call, silent], Step, Switch, [local], fun() -> [step(X) || X <- [1, on, 2, off, 3]] end),
    trace("enable_trace", [call], Step, [{'_', [], [{message, false}, {enable_trace, send}]}], [local],
          fun() -> {nobody, node()} ! unseen, step(1), {nobody, node()} ! seen end),
    Once = [{'_', [{'=:=', {get_tcw}, 0}], [{set_tcw, 7}]}],
    trace("control word", [call], Step, Once, [local], fun() -> [step(X) || X <- [1, 2]] end),
    show(erlang:system_flag(trace_control_word, 0)),
    trace("a guard that fails", [call], Step, [{['$1'], [{map_get, key, '$1'}], []}], [local],
          fun() -> [step(X) || X <- [1, #{}, #{key => true}]] end),
    trace("meta", [], Step, [{'_', [], [{return_trace}]}], [meta], fun() -> step(1) end),
    trace("tail calls return once", [call, return_to], {?MODULE, count_down, 1}, true, [local],
          fun() -> outer(2) end),
    trace("a builtin that yields is one call", [call, arity], {lists, reverse, 2}, true, [],
          fun() -> apply(lists, step(reverse), [lists:duplicate(500000, x), []]) end),

    io:format("on_load~n"),
    erlang:trace_pattern(on_load, true, [call_count]),
    [log_mf_h:init("folder", 1, Files) || Files <- [1, 2, 3]],
    erlang:trace_pattern(on_load, false, [call_count]),
    show(erlang:trace_info({log_mf_h, init, 3}, call_count)),
    erlang:trace_pattern({'_', '_', '_'}, false, [call_count]),
    show(erlang:trace_info({log_mf_h, init, 3}, all)),

    io:format("match_spec_test~n"),
    show(erlang:match_spec_test([1, 2], [{['$1', '_'], [], [{message, '$1'}, {return_trace}]}], trace)),
    show(erlang:match_spec_test([1], [{[2], [], []}], trace)),

    io:format("refused~n"),
    {Dead, Monitor} = spawn_monitor(fun() -> ok end),
    receive {'DOWN', Monitor, _, _, _} -> ok end,
    show([try Fun() catch error:Reason -> Reason end || Fun <- [
        fun() -> erlang:trace(Dead, true, [call]) end,
        fun() -> erlang:trace(self(), true, [no_such_flag]) end,
        fun() -> erlang:trace(self(), true, [call, {tracer, nobody}]) end,
        fun() -> erlang:trace_pattern({'_', step, 1}, true, []) end,
        fun() -> erlang:trace_pattern(Step, true, [global, local]) end,
        fun() -> erlang:trace_pattern(Step, [{'_', [{return_trace}], []}], []) end,
        fun() -> erlang:trace_info(Step, no_such_item) end
    ]]).

trace(Title, Flags, Function, Spec, Options, Fun) ->
    io:format("~s~n", [Title]),
    {Pid, Monitor} = spawn_monitor(fun() -> receive go -> Fun() end end),
    erlang:trace(Pid, true, Flags),
    erlang:trace_pattern(Function, Spec, Options),
    Pid ! go,
    receive {'DOWN', Monitor, process, _, normal} -> ok end,
    erlang:trace_pattern(Function, false, Options),
    print(Pid, erlang:trace_delivered(Pid)).

print(Pid, Delivered) ->
    receive
        {trace_delivered, Pid, Delivered} -> ok;
        Event when element(2, Event) =:= Pid ->
            case tuple_to_list(Event) of
                [trace, _ | Parts] -> show(Parts);
                [trace_ts, _ | Parts] -> show(lists:droplast(Parts))
            end,
            print(Pid, Delivered)
    end.

outer(N) -> {count_down(N)}.

count_down(0) -> get();
count_down(N) -> count_down(N - 1).

step(X) -> put(step, X), X.

show(Value) -> io:format("  ~0p~n", [Value]).
