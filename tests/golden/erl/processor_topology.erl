%% The flag +sct, and its like in system_info/1 and system_flag/2.
%% otp: 27
-module(processor_topology).
-export([main/1, topology/0]).

-include("../helpers/results.hrl").

main(_) -> ok.

topology() ->
    Tree = erlang:system_info(cpu_topology),
    fact("given", {Tree, erlang:system_info({cpu_topology, detected})}),
    logger:set_primary_config(level, none),  % OTP warns that the flag is deprecated.
    fact("set again", erlang:system_flag(cpu_topology, Tree) =:= erlang:system_info({cpu_topology, defined})),
    show("twice the same", fun() -> erlang:system_flag(cpu_topology, [{core, {logical, 0}}, {core, {logical, 0}}]) end),
    halt().
