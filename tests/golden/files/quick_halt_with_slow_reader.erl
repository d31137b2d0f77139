%% halt/2 without a flush still delivers text whose printing has returned, but waits for no port.
%% clause-only: OTP would block the printer instead
%% no-windows: it needs FIFOs
-module(quick_halt_with_slow_reader).
-export([main/1]).

main(_) ->
    port_command(open_port({fd, 7, 7}, [out]), binary:copy(<<0>>, 1000000)),
    [io:format("~99c~n", [$x]) || _ <- lists:seq(1, 2000)],
    halt(0, [{flush, false}]).
