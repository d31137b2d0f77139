%% The programs of limits_test.py. The argument names what one process does while another looks on.
-module(runaway).
-export([main/1]).

main([Kind]) ->
    Bystander = spawn(fun() -> hold(lists:seq(1, 500000)) end),
    Bystander ! {report, self()},
    receive {length, _} -> ok end,
    [io:format("~p~n", [outcome(Kind)]) || _ <- [once, twice]],
    Bystander ! {report, self()},
    receive
        {length, Length} -> io:format("~p~n", [Length])
    end,
    {ok, Status} = file:read_file("/proc/self/status"),
    [_, Rest] = binary:split(Status, <<"VmHWM:">>),
    {Kilobytes, _} = string:to_integer(string:trim(Rest)),
    io:format("~p~n", [Kilobytes div 1024]).

outcome(Kind) ->
    {_, Monitor} = spawn_monitor(fun() -> exit(catch run(Kind, length(Kind))) end),
    receive
        {'DOWN', Monitor, _, _, Reason} -> Reason
    end.

hold(List) ->
    receive
        {report, To} -> To ! {length, length(List)}, hold(List)
    end.

%% The second argument keeps the compiler from knowing the sizes.
run("recursion", Any) -> recurse(Any);
run("list", Any) -> forever(fun(List) -> [Any | List] end, []);
run("binary", Any) -> forever(fun(Binary) -> <<Binary/binary, Any:8000>> end, <<>>);
run("binaries", Any) -> forever(fun(List) -> [<<Any:8000>> | List] end, []);
run("doubling", Any) -> forever(fun(Binary) -> <<Any, Binary/binary, Binary/binary>> end, <<>>);
run("huge", Any) -> <<0:(Any bsl 38)>>;
run("huge_guard", Any) when <<0:(Any bsl 38)>> =:= <<>> -> empty;
run("huge_guard", _) -> forever(fun(Same) -> Same end, 0);
run("huge_copy", Any) -> binary:copy(<<1>>, Any bsl 34);
run("huge_iolist", Any) -> iolist_to_binary(lists:duplicate(100000, <<Any:8000000>>));
run("mailbox", Any) -> flood(fun() -> lists:seq(1, Any) end);
run("binary_mailbox", Any) -> flood(fun() -> <<Any:80000>> end);
run("table", Any) -> fill(ets:new(rows, []), lists:seq(1, 10 * Any));
run("table_binaries", Any) ->
    count_up(fun(Table, Key) -> ets:insert(Table, {Key, <<Any:8000>>}) end, ets:new(rows, []));
run("tables", _) -> forever(fun(_) -> ets:new(rows, [{write_concurrency, true}]) end, start);
run("table_list", Any) ->
    ets:insert(ets:new(rows, [duplicate_bag]), lists:duplicate(1000000, {key, lists:seq(Any, 200)}));
run("dictionary", Any) -> count_up(fun(Value, Key) -> put(Key, Value) end, Any);
run("timers", _) -> forever(fun(_) -> erlang:send_after(3600000, nobody, lists:seq(1, 200)) end, start);
run("monitors", _) -> forever(fun(Peer) -> monitor(process, Peer), Peer end, spawn_link(fun() -> hold([]) end));
run("atomics", _) -> forever(fun(Arrays) -> [atomics:new(10000, []) | Arrays] end, []);
run("socket_output", _) ->
    {ok, Listener} = gen_tcp:listen(0, [binary, {ip, loopback}, {active, false}, {recbuf, 4096}]),
    forever(fun fill_socket/1, Listener);
run("decoded_funs", _) -> forever(fun(_) -> binary_to_term(distinct_fun()) end, start);
run("made_funs", _) ->
    Names = [list_to_atom("name" ++ integer_to_list(N)) || N <- lists:seq(1, 3000)],
    lists:foreach(fun(Module) -> [fun Module:Name/0 || Name <- Names] =:= [] andalso exit(empty) end, Names);
run("persistent_binaries", _) ->
    reason(fun(Put) -> forever(Put, []) end, fun(_) -> persistent_term:put(make_ref(), <<0:800000>>) end);
run("beside_table:" ++ Kind, _) ->
    Table = ets:new(cache, []),
    [ets:insert(Table, {Key, binary:copy(<<0>>, 100000)}) || Key <- lists:seq(1, 400)],
    {outcome(Kind), ets:info(Table, size) =:= 400};
run("port_input", _) -> open_port({spawn, "cat /dev/zero 2>/dev/null"}, [binary]), hold([]);
run("duplicate", Any) -> length(lists:duplicate(Any bsl 40, Any));
run("make_tuple", Any) -> erlang:make_tuple(16000000, Any);
run("binary_to_list", Any) -> binary_to_list(<<Any:200000000>>);
run("all_matches", Any) -> re:run(<<Any:80000000>>, "", [global]);
run("encoding", Any) -> term_to_binary(shared(Any));
run("huge_subject", Any) -> re:run(lists:duplicate(100000, <<Any:8000000>>), "a", [unicode]);
run("shared_send", Any) -> spawn(fun() -> ok end) ! shared(Any);
run("shared_spawn", Any) -> spawn(erlang, is_list, [shared(Any)]);
run("shared_tag", Any) -> spawn_opt(fun() -> ok end, [{monitor, [{tag, shared(Any)}]}]);
run("shared_row", Any) -> ets:insert(ets:new(rows, []), {key, shared(Any)});
run("shared_key", Any) -> put(shared(Any), value);
run("shared_constant", Any) -> persistent_term:put(make_ref(), shared(Any));
run("shared_equal", Any) -> shared(Any) =:= shared(Any);
run("shared_order", Any) -> shared(Any) < shared(Any);
run("shared_hash", Any) -> erlang:phash(#{key => shared(Any)}, 10);
run("shared_text", Any) -> erlang:display(shared(Any));
run("shared_iodata", Any) -> re:run(shared(Any), "a");
run("shared_name", _) -> file:read_file(shared([]));
run("shared_pattern", Any) -> ets:match(ets:new(rows, []), {key, shared(Any)});
run("shared_reason", Any) -> shared(Any);
run("shared_reply", Any) -> process_info(holder_of(shared, Any), dictionary);
run("atoms", _) -> reason(fun(Make) -> count_up(Make, lists:duplicate(200, $a)) end, fun make_atom/2);
run("persistent_terms", Any) -> reason(fun(Put) -> count_up(Put, Any) end, fun put_binary/2);
run("backtracking", Any) -> reason(fun(Subject) -> re:run(Subject, "^((a)|(\\0))*$") end, <<0:(Any bsl 21)>>);
run("minimum_heap", Any) -> process_flag(min_heap_size, Any bsl 46), run("garbage", Any);
run("zlib_bomb", _) -> reason(fun zlib:gunzip/1, lists:duplicate(2000, zlib:gzip(<<0:8000000>>)));
run("zstd_bomb", _) -> reason(fun zstd:decompress/1, lists:duplicate(2000, zstd:compress(<<0:8000000>>)));
run("spawning", _) -> forever(fun(List) -> spawn(fun() -> hold(List) end), List end, lists:seq(1, 1000));
run("spawning_chain", _) -> chain(lists:seq(1, 1000)), outlive_young();
run("spawning_tree", _) -> tree(), outlive_young();
run("many_at_once", _) -> await([spawn_monitor(fun() -> run("list", Any) end) || Any <- lists:seq(1, 50)]);
run("beside_larger", Any) -> beside(binary:copy(<<Any>>, 55 bsl 20));
run("no_descriptors", Any) -> [file:open("/dev/null", [raw]) || _ <- lists:seq(1, 40)] ++ run("binaries", Any);
run("orphaned_timers", _) -> forever(fun(_) -> await([spawn_monitor(fun orphan_timer/0)]) end, start);
run("displaying", _) -> displayer_waits(spawn(fun() -> forever(fun(_) -> erlang:display(<<0:800>>) end, start) end));
run("garbage", Any) -> lists:foreach(fun(_) -> lists:seq(Any, 500000) end, lists:seq(1, 40));
run("endless_file", _) -> file:read_file("/dev/zero");
run("compressed_term", _) -> reason(fun binary_to_term/1, <<131, 80, (1 bsl 30):32, 0:(1 bsl 24)>>).

fill_socket(Listener) ->
    {ok, Port} = inet:port(Listener),
    {ok, Socket} = gen_tcp:connect({127, 0, 0, 1}, Port, [{sndbuf, 4096}]),
    {ok, _} = gen_tcp:accept(Listener),
    ok = gen_tcp:send(Socket, binary:copy(<<0:8000>>, 1000)),
    Listener.

%% A fun of a module that does not exist, with a checksum that no other has had.
distinct_fun() ->
    <<131, Pid/binary>> = term_to_binary(self()),
    Body = <<0, (erlang:unique_integer()):128, 0:32, 0:32, 119, 6, "absent", 97, 0, 97, 0, Pid/binary>>,
    <<131, 112, (byte_size(Body) + 4):32, Body/binary>>.

beside(Binary) ->
    [Reason] = await([spawn_monitor(fun() -> run("list", 0) end)]),
    {Reason, binary:last(Binary) > 0}.

displayer_waits(Pid) ->
    timer:sleep(1),
    process_info(Pid, status) =:= {status, waiting} andalso halt(0, [{flush, false}]),
    displayer_waits(Pid).

orphan_timer() -> erlang:send_after(3600000, nobody, lists:seq(1, 1000)).

chain(List) -> spawn(fun() -> chain(List), hold(List) end).

tree() -> [spawn(fun() -> catch tree(), hold([]) end) || _ <- [left, right]].

%% Processes that share no parent are told apart by nothing but age.
outlive_young() -> wait_for_fall(0).

wait_for_fall(Most) ->
    timer:sleep(1),
    case erlang:system_info(process_count) of
        Count when Count < Most * 3 div 4 -> halt(0);
        Count -> wait_for_fall(max(Count, Most))
    end.

await(Monitored) -> lists:usort([receive {'DOWN', Monitor, _, _, Reason} -> Reason end || {_, Monitor} <- Monitored]).

%% A hundred cells that stand for 2^100.
shared(Leaf) -> lists:foldl(fun(_, Half) -> [Half | Half] end, [Leaf], lists:seq(1, 100)).

holder_of(shared, Leaf) ->
    Asker = self(),
    Holder = spawn_link(fun() -> put(key, shared(Leaf)), Asker ! ready, hold([]) end),
    receive ready -> Holder end.

make_atom(Prefix, Number) -> list_to_atom(Prefix ++ integer_to_list(Number)).

put_binary(Value, Key) -> persistent_term:put(Key, <<Value:8000>>).

reason(Function, Argument) ->
    try
        Function(Argument)
    catch
        error:Reason -> Reason
    end.

%% A compiler that can see that it never returns makes a loop of it.
recurse(Depth) ->
    case get(depth) of
        Depth -> 0;
        _ -> 1 + recurse(Depth + 1)
    end.

forever(Step, State) -> forever(Step, Step(State)).

count_up(Step, Argument) -> forever(fun(Number) -> Step(Argument, Number), Number + 1 end, 0).

fill(Table, Value) -> count_up(fun(_, Key) -> ets:insert(Table, {Key, Value}) end, Table).

flood(Make) ->
    Receiver = self(),
    spawn_link(fun() -> forever(fun(_) -> Receiver ! Make() end, start) end),
    hold([]).
