%% What crosses nodes besides plain signals: tokens of seq_trace, parents, printed pids, and the news of a full queue.
%% Also terms with more atoms than the atom cache holds, and terms that take several time slices to encode.
-module(crossing).
-export([main/1]).

-include("../helpers/lines.hrl").

main(_) ->
    Port = open_port({spawn, "start_peer two"}, [{line, 80}]),
    receive {Port, {data, {eol, "ready"}}} -> ok end,
    Echo = spawn_link(two@localhost, fun echo/0),
    show("parent", erpc:call(node(Echo), erlang, process_info, [Echo, parent]) =:= {parent, self()}),
    Atoms = [list_to_atom([1000 + N | lists:duplicate(N rem 200, $a)]) || N <- lists:seq(1, 3000)],
    show("atoms", [round_trip(Echo, Atoms) || _ <- [first, again]]),
    show("a long list", round_trip(Echo, [{N, lists:nth(1 + N rem 9, Atoms), self()} || N <- lists:seq(1, 30000)])),
    <<_:3, Unaligned:200000/binary, _/bits>> = binary:copy(<<"abc">>, 70000),
    show("unaligned", round_trip(Echo, {Unaligned, #{Unaligned => fun main/1}})),
    show("printed", list_to_pid(pid_to_list(Echo)) =:= Echo),
    RemotePort = hd(erpc:call(node(Echo), erlang, ports, [])),
    show("printed port", list_to_port(port_to_list(RemotePort)) =:= RemotePort),
    token(Echo),
    full_queue(Echo).

token(Echo) ->
    Self = self(),
    Tracer = spawn_link(fun() -> Self ! {events, [receive {seq_trace, L, E} -> {L, E} end || _ <- [1, 2]]} end),
    seq_trace:set_system_tracer(Tracer),
    seq_trace:set_token(label, {any, "term"}),
    seq_trace:set_token(send, true),
    seq_trace:set_token('receive', true),
    round_trip(Echo, traced),
    Serial = seq_trace:get_token(serial),
    seq_trace:set_token([]),
    show("serial", Serial),
    Name = fun(Pid) -> map_get(Pid, #{Self => self, Echo => echo}) end,
    receive
        {events, Events} ->
            [show("event", {Label, Kind, Serials, Name(From), Name(To)}) || {Label, {Kind, Serials, From, To, _}} <- Events]
    end.

%% The peer is stopped, so the sender must come to wait.
full_queue(Echo) ->
    System = erpc:call(node(Echo), os, getpid, []),
    erlang:system_monitor(self(), [busy_dist_port]),
    os:cmd("kill -STOP " ++ System),
    Sender = spawn(fun() -> flood({nobody, node(Echo)}, binary:copy(<<0>>, 50000)) end),
    receive {monitor, Sender, busy_dist_port, Port} -> show("busy", erlang:system_info(dist_ctrl) =:= [{node(Echo), Port}]) end,
    exit(Sender, kill),
    os:cmd("kill -CONT " ++ System),
    show("afterwards", round_trip(Echo, ok)).

flood(Destination, Data) -> Destination ! Data, flood(Destination, Data).

echo() -> receive {From, Term} -> From ! {self(), Term}, echo() end.

round_trip(Echo, Term) ->
    Echo ! {self(), Term},
    receive {Echo, Copy} -> Copy =:= Term end.
