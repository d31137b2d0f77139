%% The soak's work on tracing, while patterns are set and cleared under it.
-module(soak_tracing).
-export([start/0, traced/1]).

-include("soak.hrl").

start() ->
    erlang:trace_pattern({?MODULE, traced, 1}, [{'_', [], [{return_trace}]}], [global]),
    #{activities => [fun traced_child/0], disturb => fun toggle_counting/0}.

%% While calls are counted, every process leaves native code.
toggle_counting() ->
    erlang:trace_pattern({lists, sort, 1}, true, [call_count]),
    timer:sleep(rand:uniform(2) - 1),
    erlang:trace_pattern({lists, sort, 1}, false, [call_count]).

traced(Payload) -> erlang:crc32(Payload).

%% Every event is reported once, and in order.
traced_child() ->
    Payloads = [payload() || _ <- lists:seq(1, rand:uniform(20))],
    Child = spawn_link(fun() -> [?MODULE:traced(Payload) || Payload <- next()] end),
    1 = erlang:trace(Child, true, [call, 'receive', procs]),
    Child ! Payloads,
    expect({trace, Child, 'receive', Payloads}),
    [begin
         expect({trace, Child, call, {?MODULE, traced, [Payload]}}),
         expect({trace, Child, return_from, {?MODULE, traced, 1}, erlang:crc32(Payload)})
     end || Payload <- Payloads],
    expect({trace, Child, exit, normal}).
