%% Sessions count heap words and watch queues. Tracing ends with its tracer, and a session with its handle.
%% otp: 28
-module(session_ends).
-export([main/1, pair/1]).

-include("../helpers/lines.hrl").

main(_) ->
    Pair = {?MODULE, pair, 1},
    Session = trace:session_create(words, self(), []),
    1 = trace:function(Session, Pair, true, [call_memory]),
    1 = trace:process(Session, self(), true, [call]),
    [?MODULE:pair(N) || N <- lists:seq(1, 10)],
    {call_memory, [{_, Calls, Words}]} = trace:info(Session, Pair, call_memory),
    show("calls and words", {Calls, Words}),
    show("sessions of the function", [Name || {Name, _} <- trace:session_info(Pair)]),

    ok = trace:system(Session, long_message_queue, {1, 5}),
    Slow = spawn_link(fun() -> receive go -> [receive N -> N end || N <- lists:seq(1, 10)] end, receive never -> ok end end),
    [Slow ! N || N <- lists:seq(1, 10)],
    show("long queue", receive {monitor, Slow, long_message_queue, Long} -> Long end),
    Slow ! go,
    show("long queue", receive {monitor, Slow, long_message_queue, Short} -> Short end),
    trace:session_destroy(Session),

    {Tracer, Monitor} = spawn_monitor(fun() -> receive stop -> ok end end),
    erlang:trace(Slow, true, [send, {tracer, Tracer}]),
    Tracer ! stop,
    receive {'DOWN', Monitor, _, _, _} -> ok end,
    show("after the tracer's end", erlang:trace_info(Slow, flags)),

    Main = self(),
    spawn(fun() -> trace:session_create(dropped, Main, []), Main ! created end),
    receive created -> show("dropped session", await_end(dropped)) end.

await_end(Name) ->
    case lists:keymember(Name, 1, trace:session_info(all)) of
        true -> timer:sleep(5), await_end(Name);
        false -> ended
    end.

pair(N) -> {N, N}.
