%% Pids, ports and references with this node's name and another creation stand for things that have ended.
-module(earlier_run).
-export([main/1]).

main(_) ->
    <<131, Node/binary>> = term_to_binary(node()),
    Pid = binary_to_term(<<131, 88, Node/binary, 900:32, 0:32, 12345:32>>),
    Port = binary_to_term(<<131, 89, Node/binary, 900:32, 12345:32>>),
    Reference = binary_to_term(<<131, 90, 3:16, Node/binary, 12345:32, 1:32, 2:32, 3:32>>),
    [io:format("~w: ~w~n", [Function, try apply(erlang, Function, Arguments) catch error:Reason -> Reason end])
     || {Function, Arguments} <- [{link, [Pid]}, {link, [Port]}, {unlink, [Pid]}, {exit, [Pid, reason]},
                                  {process_info, [Pid]}, {process_info, [Pid, unknown]}, {group_leader, [self(), Pid]},
                                  {garbage_collect, [Pid]}, {demonitor, [Reference]}, {demonitor, [Reference, [info]]},
                                  {cancel_timer, [Reference]}, {port_info, [Port]}, {port_info, [Port, name]},
                                  {check_process_code, [Pid, lists]}]],
    Monitor = monitor(port, Port),
    receive {'DOWN', Monitor, port, Port, Why} -> io:format("monitor: ~w~n", [Why]) end.
