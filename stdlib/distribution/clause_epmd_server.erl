%% stdlib/distribution/clause_epmd_server.erl: the port mapper, which tells at which port each node of this host
%% listens. It runs as the command epmd, or inside a node. Each client has a process of its own.
-module(clause_epmd_server).

-export([serve/2]).

-include("clause_epmd.hrl").

-define(RETRY_MILLISECONDS, 500).
%% How long a client may take to say what it wants, and how long that may be.
-define(REQUEST_MILLISECONDS, 5000).
-define(LARGEST_REQUEST, 2048).
%% A node that restarts may ask for its name before the end of its last connection has been noticed.
-define(HANDOVER_MILLISECONDS, 500).

-type settings() :: #{
    port := inet:port_number(),
    addresses => string(),
    patience => timeout(),
    %% Whether `epmd -kill` may end this VM, and whether it and `epmd -stop` are obeyed while nodes are registered.
    may_end => boolean(),
    is_relaxed => boolean()
}.

%% Calls the fun once it listens, and returns only if it cannot. Whoever has the first address is the port mapper.
-spec serve(settings(), fun(() -> term())) -> {error, inet:posix() | system_limit}.
serve(#{port := Port} = Settings, Announce) ->
    [First | Others] = addresses(maps:get(addresses, Settings, os:getenv("ERL_EPMD_ADDRESS", ""))),
    case listen(First, Port) of
        {ok, Listener} ->
            Listeners = [Listener | [Other || Address <- Others, {ok, Other} <- [listen(Address, Port)]]],
            Server = Settings#{names => ets:new(?MODULE, [public])},
            _ = [spawn(fun() -> accept(Each, Server) end) || Each <- Listeners],
            Announce(),
            receive
            after infinity -> {error, eintr}
            end;
        Failure ->
            Failure
    end.

listen(Address, Port) ->
    Family = [{ipv6_v6only, true} || tuple_size(Address) =:= 8],
    Options = [binary, {active, false}, {packet, 2}, {packet_size, ?LARGEST_REQUEST}],
    gen_tcp:listen(Port, [{ip, Address}, {reuseaddr, true}, {backlog, 128} | Family ++ Options]).

%% Loopback is always among them.
addresses(List) ->
    case string:lexemes(List, ", ") of
        [] ->
            [{0, 0, 0, 0}, {0, 0, 0, 0, 0, 0, 0, 0}];
        Words ->
            Given = [Address || Word <- Words, {ok, Address} <- [inet:parse_address(Word)]],
            case lists:member({0, 0, 0, 0}, Given) of
                true -> lists:usort([{0, 0, 0, 0, 0, 0, 0, 1} | Given]);
                false -> [?LOOPBACK | lists:usort([{0, 0, 0, 0, 0, 0, 0, 1} | Given]) -- [?LOOPBACK]]
            end
    end.

%% Each process serves the client that it has accepted, and leaves the next to a new one.
accept(Listener, Server) ->
    case gen_tcp:accept(Listener) of
        {ok, Socket} ->
            spawn(fun() -> accept(Listener, Server) end),
            Request = gen_tcp:recv(Socket, 0, maps:get(patience, Server, ?REQUEST_MILLISECONDS)),
            _ = inet:setopts(Socket, [{packet, raw}]),
            _ = answer(Request, is_local(Socket), Socket, Server),
            gen_tcp:close(Socket);
        {error, closed} ->
            ok;
        {error, _} ->
            receive
            after ?RETRY_MILLISECONDS -> accept(Listener, Server)
            end
    end.

%% A lookup gives back what the node said of itself. Only a client on this host may change anything.
answer({ok, <<?PORT_PLEASE, Name/binary>>}, _IsLocal, Socket, #{names := Names}) ->
    case ets:lookup(Names, Name) of
        [{_, Facts, _}] -> gen_tcp:send(Socket, [?PORT_FOUND, 0, Facts]);
        [] -> gen_tcp:send(Socket, [?PORT_FOUND, 1])
    end;
answer({ok, <<?NAMES>>}, _IsLocal, Socket, #{names := Names, port := Port}) ->
    Rows = ets:tab2list(Names),
    Lines = [["name ", Name, " at port ", integer_to_list(At), $\n] || {Name, <<At:16, _/binary>>, _} <- Rows],
    gen_tcp:send(Socket, [<<Port:32>> | Lines]);
answer({ok, <<?REGISTER, Facts/binary>>}, IsLocal, Socket, #{names := Names}) ->
    case Facts of
        <<_:8/binary, Size:16, Name:Size/binary, _/binary>> when Size > 0, IsLocal -> hold(Name, Facts, Socket, Names);
        _ -> refuse_name(Socket)
    end;
answer({ok, <<?KILL>>}, true, Socket, #{names := Names, may_end := true, is_relaxed := IsRelaxed}) ->
    case IsRelaxed orelse ets:info(Names, size) =:= 0 of
        true ->
            _ = gen_tcp:send(Socket, "OK"),
            halt(0);
        false ->
            gen_tcp:send(Socket, "NO")
    end;
answer({ok, <<?STOP, Name/binary>>}, true, Socket, #{names := Names, is_relaxed := true}) ->
    case ets:take(Names, Name) of
        [{_, _, Holder}] ->
            exit(Holder, kill),
            gen_tcp:send(Socket, "STOPPED");
        [] ->
            gen_tcp:send(Socket, "NOEXIST")
    end;
answer(_Other, _IsLocal, _Socket, _Server) ->
    ok.

%% A node is registered for as long as its connection lasts.
hold(Name, Facts, Socket, Names) ->
    Row = {Name, Facts, self()},
    await_release(Name, Names),
    case ets:insert_new(Names, Row) of
        true ->
            %% Creations below 4 are those of older releases.
            _ = gen_tcp:send(Socket, <<?REGISTERED, 0, (3 + rand:uniform(16#fffffff0)):32>>),
            _ = gen_tcp:recv(Socket, 0),
            ets:delete_object(Names, Row);
        false ->
            refuse_name(Socket)
    end.

await_release(Name, Names) ->
    _ = [clause_socket:await_end(Holder, ?HANDOVER_MILLISECONDS) || {_, _, Holder} <- ets:lookup(Names, Name)],
    ok.

refuse_name(Socket) -> gen_tcp:send(Socket, <<?REGISTERED, 1, 0:32>>).

is_local(Socket) ->
    case {inet:peername(Socket), inet:sockname(Socket)} of
        {{ok, {{127, _, _, _}, _}}, _} -> true;
        {{ok, {Address, _}}, {ok, {Address, _}}} -> true;
        _ -> false
    end.
