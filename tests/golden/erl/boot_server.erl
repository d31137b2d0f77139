%% With `-loader inet`, a node takes its boot script and its code from a boot server. This one stands in for
%% erl_boot_server, which would listen on every address. It serves the folder "served" under the name "/only/there".
%% no-windows: the node finds no libraries under a name without a drive
-module(boot_server).
-export([main/1]).

-define(SEARCH_PORT, 4368).

main([]) ->
    {Address, Search} = open_search_port(),
    {ok, Listener} = gen_tcp:listen(0, [binary, {ip, Address}, {packet, 4}, {active, false}]),
    {ok, Port} = inet:port(Listener),
    spawn_link(fun() -> accept(Listener) end),
    io:format("~s~n", [inet:ntoa(Address)]),
    spawn(fun() -> io:get_line(""), halt() end),
    answer_searches(Search, Port).

%% The port is fixed, so each run takes an address of its own.
open_search_port() ->
    Address = {127, rand:uniform(254), rand:uniform(254), rand:uniform(254)},
    {ok, Socket} = gen_udp:open(?SEARCH_PORT, [binary, {ip, Address}]),
    {Address, Socket}.

answer_searches(Socket, Port) ->
    receive
        {udp, Socket, Host, HostPort, <<"EBOOTQ", Version/binary>>} ->
            ok = gen_udp:send(Socket, Host, HostPort, <<"EBOOTR", 0, Port:16, Version/binary>>),
            answer_searches(Socket, Port)
    end.

accept(Listener) ->
    {ok, Socket} = gen_tcp:accept(Listener),
    serve(Socket),
    accept(Listener).

serve(Socket) ->
    case gen_tcp:recv(Socket, 0) of
        {ok, Request} ->
            _ = gen_tcp:send(Socket, term_to_binary(answer(binary_to_term(Request)))),
            serve(Socket);
        {error, _} ->
            gen_tcp:close(Socket)
    end.

answer(get_cwd) -> {get_cwd, {ok, "/only/there"}};
answer({Operation, "/only/there" ++ Name}) -> answer({Operation, "served" ++ Name});
answer({get, Name}) -> {get, file:read_file(Name)};
answer({Operation, Name}) -> {Operation, file:Operation(Name)}.
