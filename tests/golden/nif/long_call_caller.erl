%% What becomes of the caller of a long NIF: its trace, its reductions, and its resources once it is killed. Also of a
%% resource in a persistent term.
-module(long_call_caller).
-export([main/1]).
-nifs([make/0, destroyed/0, release/0, claim_slice/0, send_and_wait/1]).

-include("../helpers/results.hrl").
-include("../helpers/processes.hrl").

main(_) ->
    ok = erlang:load_nif("./long_call_caller", 0),
    fact("around a dirty send", traced_send()),
    fact("destroyed during and after a killed call", killed_caller()),
    fact("destroyed with its persistent term", erased_term()),
    {reductions, Before} = process_info(self(), reductions),
    claim_slice(),
    {reductions, After} = process_info(self(), reductions),
    fact("ten slices count as one", After - Before < 5000).

traced_send() ->
    Receiver = spawn(fun() -> receive started -> release() end end),
    {Sender, Monitor} = spawn_monitor(fun() -> receive go -> send_and_wait(Receiver) end end),
    erlang:trace(Sender, true, [send, running]),
    Sender ! go,
    normal = down(Monitor),
    around_send(tags(erlang:trace_delivered(Sender))).

tags(Delivered) ->
    receive
        {trace_delivered, _, Delivered} -> [];
        Event -> [element(3, Event) | tags(Delivered)]
    end.

around_send([Before, Tag, After | _]) when Tag =/= in, Tag =/= out -> [Before, Tag, After];
around_send([_ | Rest]) -> around_send(Rest).

killed_caller() ->
    Main = self(),
    {Caller, Monitor} = spawn_monitor(fun() -> put(kept, make()), send_and_wait(Main) end),
    receive started -> exit(Caller, kill) end,
    killed = down(Monitor),
    timer:sleep(50),
    During = destroyed(),
    release(),
    await(fun() -> destroyed() > 0 end),
    {During, destroyed()}.

erased_term() ->
    Before = destroyed(),
    {_, Monitor} = spawn_monitor(fun() -> persistent_term:put(?MODULE, {make()}) end),
    normal = down(Monitor),
    persistent_term:erase(?MODULE),
    await(fun() -> destroyed() > Before end),
    destroyed() - Before.

make() -> erlang:nif_error(not_loaded).
destroyed() -> erlang:nif_error(not_loaded).
release() -> erlang:nif_error(not_loaded).
claim_slice() -> erlang:nif_error(not_loaded).
send_and_wait(_) -> erlang:nif_error(not_loaded).
