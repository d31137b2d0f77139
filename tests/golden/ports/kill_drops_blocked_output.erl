%% Killing a port drops what it has queued for an inherited descriptor, so a pipe that nobody reads holds up nothing.
%% clause-only: OTP's thread stays in its write
-module(kill_drops_blocked_output).
-export([main/1]).

main(_) ->
    process_flag(trap_exit, true),
    Port = open_port({fd, 3, 3}, [out]),
    port_command(Port, binary:copy(<<"x">>, 4 bsl 20)),
    {queue_size, Queued} = erlang:port_info(Port, queue_size),
    io:format("queued: ~p~n", [Queued > 0]),
    exit(Port, kill),
    receive {'EXIT', Port, Reason} -> io:format("port: ~p~n", [Reason]) end.
