%% A handler of SIGCHLD hears of a signal that is sent to the VM, and not of the programs behind its ports.
%% no-windows: it has no such signal
-module(child_signals).
-export([main/1, init/1, handle_event/2]).

-include("../helpers/results.hrl").
-include("../helpers/processes.hrl").

main(_) ->
    ok = gen_event:add_handler(erl_signal_server, ?MODULE, self()),
    ok = os:set_signal(sigchld, handle),
    ok = os:set_signal(sigusr2, handle),
    Ports = [open_port({spawn, "true"}, [exit_status]) || _ <- lists:seq(1, 100)],
    [receive {Port, {exit_status, 0}} -> ok end || Port <- Ports],
    os:cmd("kill -s USR2 " ++ os:getpid()),
    fact("after some children", next()),
    os:cmd("kill -s CHLD " ++ os:getpid()),
    fact("sent", next()).

init(Main) -> {ok, Main}.

handle_event(Signal, Main) ->
    Main ! Signal,
    {ok, Main}.
