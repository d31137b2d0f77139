%% Documented parameters of the kernel application take effect from a %%! line.
%% otp: 28
-module(kernel_parameters).
-export([main/1]).

main(_) ->
    script("groups", "-kernel start_pg true", "io:format(\"pg: ~p~n\", [is_pid(whereis(pg))])"),
    script("shell", "-kernel os_cmd_shell \"/bin/bash\"", "io:put_chars(os:cmd(\"echo {a,b}\"))"),
    script("sockets",
           "-kernel inet_default_listen_options [{nodelay,true}] inet_default_connect_options [{nodelay,true}]",
           "{ok, L} = gen_tcp:listen(0, [{ip, {127,0,0,1}}]), {ok, Port} = inet:port(L),"
           "{ok, C} = gen_tcp:connect({127,0,0,1}, Port, []),"
           "io:format(\"~p~n\", [[inet:getopts(S, [nodelay]) || S <- [L, C]]])").

script(Name, Flags, Body) ->
    ok = file:write_file(Name, ["#!/usr/bin/env escript\n%%! ", Flags, "\nmain(_) -> ", Body, ".\n"]).
