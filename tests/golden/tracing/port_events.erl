%% Tracing a port: its life, its ties, and what it is sent and sends.
-module(port_events).
-export([main/1]).

-include("../helpers/lines.hrl").

main(_) ->
    Owner = spawn_link(fun obey/0),
    Open = fun() -> open_port({spawn, "cat"}, [binary]) end,
    run(Owner, fun() -> port_close(Open()) end),
    show("new", erlang:trace(new_ports, true, [ports])),
    Port = run(Owner, Open),
    erlang:trace(new_ports, false, [ports]),
    show("one", erlang:trace(Port, true, [send, 'receive'])),
    {flags, Flags} = erlang:trace_info(Port, flags),
    show("flags", {lists:sort(Flags), erlang:trace_info(Port, tracer) =:= {tracer, self()}}),
    run(Owner, fun() ->
        register(cat, Port),
        port_command(Port, ["he", <<"llo">>]),
        receive {Port, {data, _}} -> ok end,
        unregister(cat),
        unlink(Port),
        port_close(Port)
    end),
    events(#{Owner => owner, Port => port}, Port),
    show("closed", {erlang:trace_info(Port, flags), try erlang:trace(Port, true, [send]) catch error:Why -> Why end}).

events(Names, Port) ->
    receive
        Event when element(2, Event) =:= Port ->
            show("event", named(Event, Names)),
            element(3, Event) =:= closed orelse events(Names, Port)
    end.

named(Tuple, Names) when is_tuple(Tuple) -> list_to_tuple([named(Part, Names) || Part <- tuple_to_list(Tuple)]);
named(Term, Names) -> maps:get(Term, Names, Term).

obey() -> receive {run, From, Fun} -> From ! {self(), Fun()}, obey() end.

run(Pid, Fun) ->
    Pid ! {run, self(), Fun},
    receive {Pid, Result} -> Result end.
