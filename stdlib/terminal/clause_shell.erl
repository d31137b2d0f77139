%% stdlib/terminal/clause_shell.erl: starts OTP's user_drv, and with it a shell or raw mode. Until a program asks for
%% one of those it does not run, so the functions of user_drv that the module shell calls are builtins that lead here.
-module(clause_shell).

-export([start/1, start_user/1, start_interactive/0, start_interactive/1, current_group/0, interfaces/1]).

-define(USER_MILLISECONDS, 10000).

%% The shell that erl starts with.
-spec start(shell | oldshell) -> ok.
start(Kind) ->
    case {has_old_driver(), Kind} of
        {true, oldshell} -> start_user(user, start, []);
        {false, oldshell} -> start_user(user_drv, start, [#{initial_shell => oldshell}]);
        {_, shell} -> start_user(user_drv, start, [])
    end.

%% For erl's flag -user. The module registers a `user` of its own, as a rule by starting user_drv.
-spec start_user(module()) -> ok.
start_user(Module) ->
    ready = clause_services:ensure(kernel),
    ok = clause_terminal:take_over(),
    start_user(Module, start, []).

-spec start_interactive() -> ok | {error, term()}.
start_interactive() -> start_interactive(#{}).

-spec start_interactive(map()) -> ok | {error, term()}.
start_interactive(Arguments) ->
    case whereis(user_drv) of
        undefined -> start_driver_for(Arguments);
        Driver -> gen_statem:call(Driver, {start_shell, Arguments})
    end.

%% Reading lines without a shell is what Clause's own `user` does, and faster.
start_driver_for(#{initial_shell := noshell} = Arguments) when not is_map_key(input, Arguments);
                                                               map_get(input, Arguments) =/= raw ->
    ok;
start_driver_for(Arguments) ->
    IsRaw = maps:get(initial_shell, Arguments, shell) =:= noshell,
    IsTerminal = prim_tty:isatty(stdin) andalso prim_tty:isatty(stdout),
    case (IsTerminal orelse not IsRaw) andalso code:ensure_loaded(user_drv) =:= {module, user_drv} of
        true ->
            Form = lists:keyfind(binary, 1, io:getopts(user)),
            start_user(user_drv, start, [#{initial_shell => noshell, input => disabled}]),
            ok = io:setopts(user, [Form]),
            start_interactive(Arguments);
        false ->
            {error, enotsup}
    end.

%% In a process that belongs to no application, since those that it starts must outlive any.
start_user(Module, Function, Arguments) ->
    ready = clause_services:ensure(kernel),
    {Pid, Monitor} = spawn_monitor(fun() ->
        group_leader(whereis(init), self()),
        _ = has_old_driver() andalso clause_terminal:take_over(),
        _ = apply(Module, Function, Arguments),
        await_user(?USER_MILLISECONDS)
    end),
    receive
        {'DOWN', Monitor, process, Pid, normal} -> ok;
        {'DOWN', Monitor, process, Pid, Reason} -> exit(Reason)
    end.

await_user(Milliseconds) ->
    case whereis(user) of
        undefined when Milliseconds =:= 0 -> exit(nouser);
        undefined -> receive after 1 -> await_user(Milliseconds - 1) end;
        _ -> ok
    end.

has_old_driver() -> erlang:system_info(otp_release) =:= "25".

%% The group leader of the job that has the terminal.
-spec current_group() -> pid() | undefined.
current_group() -> proplists:get_value(current_group, interfaces(whereis(user_drv))).

%% OTP 25's way to ask the same.
-spec interfaces(pid() | undefined) -> [{current_group, pid()}].
interfaces(Driver) ->
    case is_pid(Driver) andalso process_info(Driver, dictionary) of
        {dictionary, Entries} -> [Entry || {current_group, Group} = Entry <- Entries, is_pid(Group)];
        _ -> []
    end.
