%% A sensitive process gives away nothing: no argument of a spawn, no reason of an exit, no message of a sequence.
-module(sensitive_process).
-export([main/1]).

-include("../helpers/results.hrl").
-include("../helpers/processes.hrl").

main(_) ->
    Main = self(),
    seq_trace:set_system_tracer(Main),
    {Pid, Monitor} = spawn_monitor(fun() ->
        false = process_flag(sensitive, true),
        Main ! hidden,
        receive go -> keep_secrets() end
    end),
    receive hidden -> ok end,
    erlang:trace(Pid, true, [procs, send, 'receive', running, garbage_collection]),
    Pid ! go,
    fact("exit", down(Monitor)),
    Delivered = erlang:trace_delivered(all),
    receive {trace_delivered, all, Delivered} -> ok end,
    fact("events", flush()).

keep_secrets() ->
    spawn(erlang, is_atom, [secret]),
    erlang:garbage_collect(),
    [seq_trace:set_token(Flag, true) || Flag <- [send, 'receive', print]],
    seq_trace:print(secret),
    self() ! secret,
    receive secret -> seq_trace:set_token([]) end,
    exit(secret).
