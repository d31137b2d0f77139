%% -S, -configfd, -make, -detached and .erlang; a restart can change the mode.
%% otp: 27
%% no-emulator: the VM starts its own executable again
-module(ways_to_start).
-export([main/1]).

main(["twice"]) ->
    io:format("~0p~n", [{code:get_mode(), application:get_env(kernel, shop), init:get_status()}]),
    case code:get_mode() of
        interactive -> init:restart([{mode, embedded}]);
        embedded -> halt()
    end;
main(["detached"]) ->
    ok = file:write_file("answer", "detached\n"),
    halt();
main(Words) ->
    io:format("~0p~n", [Words]),
    halt().
