%% Suspending, collecting and inspecting other processes; priorities; and the reports of crashes.
-module(process_control).
-export([main/1, id/1, log/2, undefined_function/3]).

-define(ID(X), ?MODULE:id(X)).
-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").
-include("../helpers/processes.hrl").

main(_) ->
    {Dead, Monitor} = spawn_monitor(fun() -> ok end),
    normal = down(Monitor),
    suspension(Dead),
    collection(Dead),
    inspection(),
    defaults(),
    order_at_exit(),
    text_forms(),
    crash_report().

suspension(Dead) ->
    Echo = spawn(fun echo/0),
    ?SHOW("suspend twice", [erlang:suspend_process(Echo), erlang:suspend_process(Echo)]),
    ?SHOW("unless suspending", erlang:suspend_process(Echo, [unless_suspending])),
    Echo ! {self(), hello},
    ?SHOW("suspended", process_info(Echo, [status, message_queue_len])),
    ?SHOW("suspending", process_info(self(), suspending) =:= {suspending, [{Echo, 2, 0}]}),
    ?SHOW("resumed once", {erlang:resume_process(Echo), process_info(Echo, status)}),
    ?SHOW("resumed twice", {erlang:resume_process(Echo), next()}),
    ?SHOW("resumed too often", erlang:resume_process(Echo)),
    down(element(2, spawn_monitor(fun() -> erlang:suspend_process(Echo) end))),
    Echo ! {self(), again},
    ?SHOW("resumed by the suspender's end", next()),
    ?SHOW("asynchronous", {erlang:suspend_process(Echo, [{asynchronous, tag}]), next()}),
    Monitor = monitor(process, Echo),
    exit(Echo, stop),
    ?SHOW("exit signal while suspended", down(Monitor)),
    ?SHOW("suspend the dead", erlang:suspend_process(Dead)),
    ?SHOW("suspend oneself", erlang:suspend_process(self())).

collection(Dead) ->
    Parent = self(),
    Pid = spawn(fun() ->
        Parent ! length(?ID(lists:seq(1, 100000))),
        echo()
    end),
    next(),
    ?SHOW("collect another", {garbage_collect(Pid), element(2, process_info(Pid, memory)) < 500000}),
    ?SHOW("collect the dead", garbage_collect(Dead)),
    ?SHOW("collect later", {garbage_collect(Pid, [{async, {request, 1}}, {type, minor}]), next()}),
    ?SHOW("bad option", garbage_collect(Pid, ?ID([now]))).

inspection() ->
    Parent = self(),
    Pid = spawn(fun() ->
        put(key, binary:copy(<<"x">>, 5000)),
        process_flag(error_handler, ?MODULE),
        Parent ! (?ID(no_such_module)):function(1),
        process_flag(sensitive, true),
        Parent ! ready,
        echo()
    end),
    ?SHOW("error handler", next()),
    ready = next(),
    ?SHOW("sensitive", process_info(Pid, [dictionary, backtrace])),
    ?SHOW("binaries", [Size >= 5000 || {_, Size, _} <- element(2, process_info(Pid, binary))]),
    ?SHOW("group leader", {group_leader(self(), Pid), process_info(Pid, group_leader) =:= {group_leader, self()}}),
    ?SHOW("flag of another", process_flag(Pid, save_calls, 0)),
    {reductions, Before} = process_info(self(), reductions),
    ?ID(lists:foldl(fun(N, Sum) -> ?ID(N + Sum) end, 0, lists:seq(1, 50000))),
    ?SHOW("reductions grow", element(2, process_info(self(), reductions)) - Before > 10000).

defaults() ->
    Old = erlang:system_flag(fullsweep_after, 7),
    Pid = spawn_opt(fun() -> catch echo() end, [{min_heap_size, 1000}]),
    ?SHOW("default restored", erlang:system_flag(fullsweep_after, Old)),
    ?SHOW("default taken", lists:keyfind(fullsweep_after, 1, element(2, process_info(Pid, garbage_collection)))),
    ?SHOW("bad default", erlang:system_flag(min_heap_size, ?ID(large))),
    Pid ! {self(), started},
    started = next(),
    ?SHOW("catches", process_info(Pid, catchlevel)).

order_at_exit() ->
    process_flag(trap_exit, true),
    Pid = spawn_link(fun echo/0),
    [monitor(process, Pid, [{tag, Tag}]) || Tag <- [first, second, third]],
    exit(Pid, stop),
    ?SHOW("order at exit", [element(1, next()) || _ <- lists:seq(1, 4)]).

text_forms() ->
    Alias = alias(),
    ?SHOW("pid", list_to_pid(pid_to_list(self())) =:= self()),
    ?SHOW("alias", {list_to_ref(ref_to_list(Alias)) ! through, next()}),
    [?SHOW(Text, list_to_pid(Text)) || Text <- ["<0.1>", "<0.1.0", "0.1.0>", "<0.-1.0>", "<0.1.0.0>", "<0..0>", ""]].

crash_report() ->
    ok = logger:remove_handler(default),
    ok = logger:add_handler(test, ?MODULE, #{config => self()}),
    Pid = spawn(erlang, throw, [ball]),
    #{level := Level, msg := {Format, [Pid, {Reason, _}]}, meta := #{pid := Pid, error_logger := Origin}} = next(),
    ?SHOW("crash report", {Level, Format, Reason, lists:sort(maps:to_list(Origin))}).

log(Event, #{config := Pid}) -> Pid ! Event.

undefined_function(Module, Function, Arguments) -> {handled, Module, Function, Arguments}.

echo() ->
    receive
        {From, Message} -> From ! Message
    end,
    echo().
