%% Messages and exit signals to a priority alias keep their priority when they come from another node.
%% The flag +pad makes async_dist the default there.
%% otp: 28
-module(priority_signals).
-export([main/1]).

main(_) ->
    process_flag(trap_exit, true),
    Port = open_port({spawn, "start_peer two +pad true"}, [{line, 80}]),
    receive {Port, {data, {eol, "ready"}}} -> ok end,
    Alias = alias([priority]),
    {Sender, Monitor} = spawn_monitor(two@localhost, fun() ->
        {async_dist, true} = process_info(self(), async_dist),
        Alias ! ordinary,
        erlang:send(Alias, urgent, [priority]),
        erlang:exit(Alias, late),
        erlang:exit(Alias, early, [priority])
    end),
    receive {'DOWN', Monitor, process, _, normal} -> ok end,
    io:format("~w~n", [[receive {'EXIT', Sender, Reason} -> {exit, Reason}; Message -> Message end || _ <- [1, 2, 3, 4]]]).
