%% stdlib/distribution/clause_epmd.erl: sees to it that a port mapper runs on this host, so that nodes can find each
%% other by name.
%%
%% An installed epmd is started, as OTP's erl does. Where there is none, this node serves the protocol itself. Each node
%% that finds the port taken waits to take it over, and OTP's erl_epmd then registers every node anew.
-module(clause_epmd).

-export([is_wanted/0, provide/0]).

-include("clause_epmd.hrl").

-define(START_MILLISECONDS, 2000).
-define(RETRY_MILLISECONDS, 500).

-spec is_wanted() -> boolean().
is_wanted() ->
    clause_flags:first(start_epmd, "true") =/= "false" andalso clause_flags:occurrences(no_epmd) =:= [] andalso
        net_kernel:epmd_module() =:= erl_epmd.

%% A failure shows when the node registers.
-spec provide() -> ok.
provide() ->
    Port = list_to_integer(clause_flags:first(epmd_port, "4369")),
    case installed() of
        false -> start_own(Port);
        Program -> start_installed(Program, Port)
    end.

installed() ->
    Folder = filename:join([code:root_dir(), "erts-" ++ erlang:system_info(version), "bin"]),
    os:find_executable("epmd", Folder ++ ":" ++ os:getenv("PATH", "")).

start_installed(Program, Port) ->
    case answers(Port) of
        true ->
            ok;
        false ->
            Arguments = ["-daemon", "-port", integer_to_list(Port)],
            {_, Monitor} = spawn_monitor(fun() ->
                Child = open_port({spawn_executable, Program}, [{args, Arguments}, exit_status]),
                receive
                    {Child, {exit_status, _}} -> await_answer(Port, ?START_MILLISECONDS)
                end
            end),
            await_end(Monitor)
    end.

await_end(Monitor) ->
    receive
        {'DOWN', Monitor, process, _, _} -> ok
    end.

await_answer(Port, Milliseconds) ->
    Milliseconds =< 0 orelse answers(Port) orelse
        receive
        after 5 -> await_answer(Port, Milliseconds - 5)
        end.

answers(Port) ->
    case gen_tcp:connect(?LOOPBACK, Port, [{active, false}], ?START_MILLISECONDS) of
        {ok, Socket} -> gen_tcp:close(Socket) =:= ok;
        {error, _} -> false
    end.

%%% Clause's own

start_own(Port) ->
    Caller = self(),
    {Pid, Monitor} = spawn_monitor(fun() ->
        %% It must outlive the application that has asked for a name. One is enough.
        group_leader(whereis(init), self()),
        try register(?MODULE, self()) catch error:badarg -> exit(normal) end,
        keep_trying(Port, fun() -> Caller ! {self(), ready} end)
    end),
    receive
        {Pid, ready} -> demonitor(Monitor, [flush]), ok;
        {'DOWN', Monitor, process, _, _} -> ok
    end.

keep_trying(Port, Announce) ->
    {error, _} = clause_epmd_server:serve(#{port => Port}, Announce),
    Announce(),
    receive
    after ?RETRY_MILLISECONDS -> keep_trying(Port, fun() -> ok end)
    end.
