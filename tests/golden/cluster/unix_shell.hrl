%% os:cmd/1 with the shell of the machine that runs the tests, even under Wine: see tests/wine/unix_command.c.
unix_shell(Script) ->
    os:putenv("COMSPEC", "unix_command"),
    os:cmd(Script).
