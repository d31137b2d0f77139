%% stdlib/terminal/clause_repl.erl: what `clause repl` adds to OTP's shell: Ctrl-D, and a history that only its owner
%% can read. erl starts it for `-user clause_repl`, and OTP's group calls load/0 and add/1.
%%
%% The history has a command on each line, the oldest first. A carriage return stands for a line break within one.
-module(clause_repl).

-export([start/0, load/0, add/1]).

-define(MOST_COMMANDS, 1000).

-spec start() -> ok.
start() ->
    ok = application:set_env(kernel, shell_history, application:get_env(kernel, shell_history, ?MODULE)),
    ok = clause_shell:start(shell),
    clause_terminal:leave_on_ctrl_d().

%% The latest comes first.
-spec load() -> [string()].
load() ->
    case file:read_file(history_file()) of
        {ok, Bytes} ->
            Lines = lists:reverse(binary:split(Bytes, <<"\n">>, [global, trim_all])),
            Kept = lists:sublist(Lines, ?MOST_COMMANDS),
            _ = length(Lines) > 2 * ?MOST_COMMANDS andalso save(lists:reverse(Kept), []),
            Commands = [unicode:characters_to_list(binary:replace(Line, <<"\r">>, <<"\n">>, [global])) || Line <- Kept],
            [Command ++ "\n" || Command <- Commands, is_list(Command)];
        {error, _} ->
            []
    end.

-spec add(unicode:chardata()) -> ok.
add(Command) ->
    Text = unicode:characters_to_binary(string:trim(Command, trailing)),
    _ = is_for_shell() andalso save([binary:replace(Text, <<"\n">>, <<"\r">>, [global])], [append]),
    ok.

%% An answer to a program's prompt may be a secret. Before OTP 28 it is offered here like a command, by a group whose
%% dictionary names its shell.
is_for_shell() ->
    case is_pid(get(shell)) andalso process_info(get(shell), current_function) of
        {current_function, {shell, shell_rep, _}} -> false;
        _ -> true
    end.

%% A shell works without its history, so a failure is passed over.
save(Lines, Modes) ->
    File = history_file(),
    filelib:ensure_dir(File) =:= ok andalso
        file:change_mode(filename:dirname(File), 8#700) =:= ok andalso
        file:write_file(File, [[Line, $\n] || Line <- Lines], Modes) =:= ok andalso
        file:change_mode(File, 8#600) =:= ok.

history_file() ->
    State = case os:getenv("XDG_STATE_HOME", "") of
                "/" ++ _ = Folder -> Folder;
                _ -> filename:join(os:getenv("HOME", "/nonexistent"), ".local/state")
            end,
    filename:join(State, "clause/commands").
