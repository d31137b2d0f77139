%% With -heart, the system is started again after init:reboot and after halt, and not after init:stop.
%% no-emulator: the VM starts its own executable again
-module(heart_reboots).
-export([main/1]).

main([How]) ->
    ok = heart:set_cmd("echo after " ++ atom_to_list(How) ++ " > rebooted"),
    io:format("~0p~n", [heart:get_cmd()]),
    case How of
        halt -> halt();
        _ -> init:How()
    end.
