%% The shell of os:cmd/1 is chosen when the system starts, and a running program cannot change it.
%% otp: 28
-module(os_cmd_shell_is_fixed).
-export([main/1]).

main(_) ->
    ok = application:set_env(kernel, os_cmd_shell, "/no/such/shell"),
    io:put_chars(os:cmd("echo hello")).
