%% stdlib/distribution/clause_epmd.erl: sees to it that a port mapper runs on this host, so that nodes can find each
%% other by name.
%%
%% An installed epmd is started, as OTP's erl does. Where there is none, this node serves the protocol itself. Each node
%% that finds the port taken waits to take it over, and OTP's erl_epmd then registers every node anew.
-module(clause_epmd).

-export([is_wanted/0, provide/0]).

-define(LOOPBACK, {127, 0, 0, 1}).
-define(START_MILLISECONDS, 2000).
-define(RETRY_MILLISECONDS, 500).
%% How long a client may take to say what it wants, and how long that may be.
-define(REQUEST_MILLISECONDS, 5000).
-define(LARGEST_REQUEST, 2048).

-define(NAMES, 110).
-define(REGISTERED, 118).
-define(PORT_FOUND, 119).
-define(REGISTER, 120).
-define(PORT_PLEASE, 122).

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
        Listeners = listen(Port),
        Caller ! {self(), ready},
        serve(Listeners, Port)
    end),
    receive
        {Pid, ready} -> demonitor(Monitor, [flush]), ok;
        {'DOWN', Monitor, process, _, _} -> ok
    end.

%% Whoever has the first address is the port mapper.
listen(Port) ->
    [First | Others] = addresses(),
    case listen(First, Port) of
        {ok, Listener} -> [Listener | [Other || Address <- Others, {ok, Other} <- [listen(Address, Port)]]];
        {error, _} -> []
    end.

listen(Address, Port) ->
    Family = [{ipv6_v6only, true} || tuple_size(Address) =:= 8],
    Options = [binary, {active, false}, {packet, 2}, {packet_size, ?LARGEST_REQUEST}],
    gen_tcp:listen(Port, [{ip, Address}, {reuseaddr, true}, {backlog, 128} | Family ++ Options]).

%% As for epmd, the variable limits the addresses, and loopback is always among them.
addresses() ->
    case string:lexemes(os:getenv("ERL_EPMD_ADDRESS", ""), ", ") of
        [] ->
            [{0, 0, 0, 0}, {0, 0, 0, 0, 0, 0, 0, 0}];
        Words ->
            Given = [Address || Word <- Words, {ok, Address} <- [inet:parse_address(Word)]],
            [?LOOPBACK | lists:usort([{0, 0, 0, 0, 0, 0, 0, 1} | Given]) -- [?LOOPBACK]]
    end.

serve([], Port) ->
    receive
    after ?RETRY_MILLISECONDS -> serve(listen(Port), Port)
    end;
serve(Listeners, Port) ->
    Names = ets:new(?MODULE, [public]),
    _ = [spawn(fun() -> accept(Listener, Names, Port) end) || Listener <- Listeners],
    receive
    after infinity -> ok
    end.

%% Each process serves the client that it has accepted, and leaves the next to a new one.
accept(Listener, Names, Port) ->
    case gen_tcp:accept(Listener) of
        {ok, Socket} ->
            spawn(fun() -> accept(Listener, Names, Port) end),
            Request = gen_tcp:recv(Socket, 0, ?REQUEST_MILLISECONDS),
            _ = inet:setopts(Socket, [{packet, raw}]),
            _ = answer(Request, Socket, Names, Port),
            gen_tcp:close(Socket);
        {error, closed} ->
            ok;
        {error, _} ->
            receive
            after ?RETRY_MILLISECONDS -> accept(Listener, Names, Port)
            end
    end.

%% A node is registered for as long as its connection lasts. A lookup gives back what the node said of itself.
answer({ok, <<?REGISTER, Facts/binary>>}, Socket, Names, _Port) ->
    case Facts of
        <<_:8/binary, Size:16, Name:Size/binary, _/binary>> when Size > 0 -> hold(Name, Facts, Socket, Names);
        _ -> ok
    end;
answer({ok, <<?PORT_PLEASE, Name/binary>>}, Socket, Names, _Port) ->
    case ets:lookup(Names, Name) of
        [{_, Facts}] -> gen_tcp:send(Socket, [?PORT_FOUND, 0, Facts]);
        [] -> gen_tcp:send(Socket, [?PORT_FOUND, 1])
    end;
answer({ok, <<?NAMES>>}, Socket, Names, Port) ->
    Rows = ets:tab2list(Names),
    Lines = [["name ", Name, " at port ", integer_to_list(At), $\n] || {Name, <<At:16, _/binary>>} <- Rows],
    gen_tcp:send(Socket, [<<Port:32>> | Lines]);
answer(_Other, _Socket, _Names, _Port) ->
    ok.

hold(Name, Facts, Socket, Names) ->
    case is_local(Socket) andalso ets:insert_new(Names, {Name, Facts}) of
        true ->
            %% Creations below 4 are those of older releases.
            _ = gen_tcp:send(Socket, <<?REGISTERED, 0, (3 + rand:uniform(16#fffffff0)):32>>),
            _ = gen_tcp:recv(Socket, 0),
            ets:delete(Names, Name);
        false ->
            gen_tcp:send(Socket, <<?REGISTERED, 1, 0:32>>)
    end.

is_local(Socket) ->
    case {inet:peername(Socket), inet:sockname(Socket)} of
        {{ok, {{127, _, _, _}, _}}, _} -> true;
        {{ok, {Address, _}}, {ok, {Address, _}}} -> true;
        _ -> false
    end.
