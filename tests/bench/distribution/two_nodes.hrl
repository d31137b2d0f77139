%% What the benchmarks of this folder share: a second node, on the same runtime as the first, over loopback TCP.
%% The nodes have a port mapper of their own. Starting and connecting them is not timed.

%% This program only directs the two nodes, through their standard input and output.
on_two_nodes(Size) ->
    {ok, Listener} = gen_tcp:listen(0, [{ip, loopback}]),
    {ok, Port} = inet:port(Listener),
    ok = gen_tcp:close(Listener),
    os:putenv("ERL_EPMD_PORT", integer_to_list(Port)),
    Mapper = open_port({spawn_executable, command("epmd")}, [{args, ["-address", "127.0.0.1"]}]),
    await_listener(Port),
    Cookie = integer_to_list(rand:uniform(1 bsl 128)),
    Nodes = [{First, _}, {_, Second}] = [start_node(Name, Cookie) || Name <- [first, second]],
    try
        {Checksum, Elapsed} = peer:call(First, erlang, apply, [fun timed/2, [Second, Size]], infinity),
        io:format("checksum ~w~nelapsed_us ~w~n", [Checksum, Elapsed])
    after
        [peer:stop(Peer) || {Peer, _} <- Nodes],
        {os_pid, System} = erlang:port_info(Mapper, os_pid),
        os:cmd("kill " ++ integer_to_list(System))
    end.

timed(Other, Size) ->
    true = net_kernel:connect_node(Other),
    ok = global:sync(),
    Start = erlang:monotonic_time(microsecond),
    Checksum = job(Other, Size),
    {Checksum, erlang:monotonic_time(microsecond) - Start}.

start_node(Name, Cookie) ->
    Flags = ["-start_epmd", "false", "-setcookie", Cookie, "-kernel", "inet_dist_use_interface", "{127,0,0,1}"],
    {ok, Peer, Node} = peer:start_link(#{
        name => Name, host => "localhost", connection => standard_io, exec => command("erl"), args => Flags
    }),
    {ok, Code} = file:read_file(os:getenv("BENCH_BEAM")),
    {module, _} = peer:call(Peer, code, load_binary, [?MODULE, "", Code]),
    {Peer, Node}.

command(Name) -> os:find_executable(Name, os:getenv("BENCH_COMMANDS")).

await_listener(Port) ->
    case gen_tcp:connect({127, 0, 0, 1}, Port, []) of
        {ok, Socket} ->
            gen_tcp:close(Socket);
        {error, econnrefused} ->
            timer:sleep(5),
            await_listener(Port)
    end.
