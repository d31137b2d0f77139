%% Long messages of many senders, and of every size around a fragment's, arrive whole and in each sender's order.
%% A process that sends exit signals to a stopped node comes to wait.
%% no-gc-stress: too large
-module(many_large).
-export([main/1]).

-include("../helpers/lines.hrl").

main(_) ->
    Port = open_port({spawn, "start_peer two +zdbbl 128"}, [{line, 80}]),
    receive {Port, {data, {eol, "ready"}}} -> ok end,
    Whole = <<<<Number:32>> || Number <- lists:seq(1, 100000)>>,
    Sizes = [400000, 10, 32767, 32768, 65500, 65536, 200000, 131072, 0],
    Senders = [spawn_monitor(fun() -> exit(exchange(Whole, Sizes)) end) || _ <- lists:seq(1, 12)],
    show("intact", lists:usort([receive {'DOWN', Monitor, _, _, Intact} -> Intact end || {_, Monitor} <- Senders])),

    Target = spawn(two@localhost, fun() -> ok end),
    System = erpc:call(two@localhost, os, getpid, []),
    erlang:system_monitor(self(), [busy_dist_port]),
    os:cmd("kill -STOP " ++ System),
    Flooder = spawn(fun() -> flood(Target, Whole) end),
    receive {monitor, Flooder, busy_dist_port, _} -> show("exits", busy) end,
    exit(Flooder, kill),
    os:cmd("kill -CONT " ++ System).

exchange(Whole, Sizes) ->
    Self = self(),
    Echo = spawn_link(two@localhost, fun() -> [receive Term -> Self ! Term end || _ <- Sizes] end),
    Sent = [Echo ! {binary:part(Whole, 0, Size), Size, binary:part(Whole, Size, -min(Size, 40000))} || Size <- Sizes],
    Sent =:= [receive Term -> Term end || _ <- Sizes].

flood(Target, Reason) -> exit(Target, Reason), flood(Target, Reason).
