%% stdlib/boot/clause_heart.erl: Clause's program `heart`, a VM of its own that OTP's module heart runs as a port.
%%
%% When the beats stop, or the port closes without a word, it kills the VM that it watches and runs HEART_COMMAND.
-module(clause_heart).

-export([start/0]).

%% The first byte of each packet.
-define(ACKNOWLEDGE, 1).
-define(SHUT_DOWN, 3).
-define(SET_COMMAND, 4).
-define(CLEAR_COMMAND, 5).
-define(GET_COMMAND, 6).
-define(COMMAND, 7).

-define(DEFAULT_SECONDS, 60).
-define(KILL_ATTEMPTS, 50).

-record(watch, {port :: port(), pid :: pos_integer(), timeout :: pos_integer(), command = <<>> :: binary()}).

-spec start() -> no_return().
start() ->
    process_flag(trap_exit, true),
    Arguments = init:get_plain_arguments(),
    Pid = number_after("-pid", Arguments, none),
    is_integer(Pid) andalso Pid > 1 orelse erlang:halt("heart: only `erl -heart` starts this program"),
    Port = open_port({fd, 0, 1}, [{packet, 2}, binary, eof]),
    port_command(Port, <<?ACKNOWLEDGE>>),
    watch(#watch{port = Port, pid = Pid, timeout = 1000 * number_after("-ht", Arguments, ?DEFAULT_SECONDS)}).

number_after(Flag, [Flag, Text | _], _Default) -> list_to_integer(Text);
number_after(Flag, [_ | Words], Default) -> number_after(Flag, Words, Default);
number_after(_Flag, [], Default) -> Default.

watch(#watch{port = Port, timeout = Timeout} = Watch) ->
    receive
        {Port, {data, Packet}} -> watch(handle(Packet, Watch));
        {Port, eof} -> reboot("Erlang has closed", Watch);
        {'EXIT', Port, _} -> reboot("Erlang has closed", Watch)
    after Timeout -> reboot("no beat has come in time", Watch)
    end.

handle(<<?SHUT_DOWN>>, _Watch) ->
    erlang:halt(0);
handle(<<?SET_COMMAND, Command/binary>>, #watch{port = Port} = Watch) ->
    port_command(Port, <<?ACKNOWLEDGE>>),
    Watch#watch{command = Command};
handle(<<?CLEAR_COMMAND>>, Watch) ->
    handle(<<?SET_COMMAND>>, Watch);
handle(<<?GET_COMMAND>>, #watch{port = Port} = Watch) ->
    port_command(Port, [?COMMAND, command(Watch)]),
    Watch;
handle(_Beat, Watch) ->
    Watch.

command(#watch{command = <<>>}) -> clause_code_path:to_bytes(os:getenv("HEART_COMMAND", ""));
command(#watch{command = Command}) -> Command.

-spec reboot(string(), #watch{}) -> no_return().
reboot(Why, #watch{pid = Pid} = Watch) ->
    report("heart: ~s.~n", [Why]),
    Signal = case os:getenv("HEART_KILL_SIGNAL") of
                 "SIGABRT" -> "ABRT";
                 _ -> "KILL"
             end,
    _ = os:getenv("HEART_NO_KILL") =:= "TRUE" orelse kill(Signal, Pid, ?KILL_ATTEMPTS),
    case command(Watch) of
        <<>> -> report("heart: there is no HEART_COMMAND, so nothing is started.~n", []);
        Command -> report("heart: ~ts ended with status ~w.~n", [Command, shell(Command)])
    end,
    erlang:halt(0).

%% The old VM must be gone before a new one asks for its ports.
kill(Signal, Pid, Attempts) ->
    Attempts > 0 andalso shell(lists:concat(["kill -", Signal, " ", Pid, " 2>/dev/null"])) =:= 0 andalso
        receive
        after 100 -> kill(Signal, Pid, Attempts - 1)
        end.

%% The command's own output goes to standard error, since this program's pipes end with it.
shell(Command) ->
    Arguments = ["-c", iolist_to_binary(["exec </dev/null >&2\n", Command])],
    Port = open_port({spawn_executable, "/bin/sh"}, [{args, Arguments}, exit_status]),
    receive
        {Port, {exit_status, Status}} -> Status
    end.

report(Format, Arguments) ->
    try
        io:format(standard_error, Format, Arguments)
    catch
        %% Nobody reads it any more, which is no reason not to reboot.
        error:_ -> ok
    end.
