%% The flags +sct and +sbt, and their like in system_info/1 and system_flag/2.
%% otp: 27
%% no-emulator: it reads the system's own view of the VM's threads
-module(processor_topology).
-export([main/1, topology/0, bound/0]).

-include("../helpers/results.hrl").

main(_) -> ok.

topology() ->
    Tree = erlang:system_info(cpu_topology),
    fact("given", {Tree, erlang:system_info({cpu_topology, detected})}),
    logger:set_primary_config(level, none),  % OTP warns that the flag is deprecated.
    fact("set again", erlang:system_flag(cpu_topology, Tree) =:= erlang:system_info({cpu_topology, defined})),
    show("twice the same", fun() -> erlang:system_flag(cpu_topology, [{core, {logical, 0}}, {core, {logical, 0}}]) end),
    halt().

bound() ->
    fact("type", erlang:system_info(scheduler_bind_type)),
    {Processor} = erlang:system_info(scheduler_bindings),
    Masks = [allowed_in(File) || File <- filelib:wildcard("/proc/self/task/*/status")],
    fact("a thread is bound", lists:member(integer_to_list(Processor), Masks)),
    Child = os:cmd("grep Cpus_allowed_list /proc/self/status"),
    fact("a child is not", lists:last(string:lexemes(Child, "\t\n")) =:= os:getenv("ALLOWED")),
    logger:set_primary_config(level, none),
    fact("was", erlang:system_flag(scheduler_bind_type, unbound)),
    fact("now", erlang:system_info(scheduler_bindings)),
    halt().

allowed_in(File) ->
    {ok, Text} = file:read_file(File),
    {match, [List]} = re:run(Text, "Cpus_allowed_list:\t(.*)", [{capture, all_but_first, list}]),
    List.
