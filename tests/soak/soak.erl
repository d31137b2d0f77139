%% tests/soak/soak.erl: does everything at once, at random, and checks that nothing hangs, is lost or leaks.
%% Usage: soak SECONDS SEED. It writes only in a temporary folder, and connects only to itself.
%%
%% Each round starts workers, kills some at any moment, and waits for the rest. Between rounds the VM is at rest, and
%% is measured.
-module(soak).
-export([main/1]).

-define(WORKERS, 24).
-define(STEPS, 20).
-define(PATIENCE, 60000).
-define(LOOPBACK, {127, 0, 0, 1}).
-define(UPGRADED, soak_upgraded).
%% Pool threads linger for a while, and the allocator keeps what the busiest moment needed.
-define(SPARE_THREADS, 2 * ?WORKERS).
-define(SPARE_KILOBYTES, 65536).
%% In a run long enough to have filled the VM's caches, the last quarter may use this much more memory than the second.
-define(LONG_RUN_ROUNDS, 2000).
-define(SPARE_PERCENT, 10).

main([Seconds, Seed]) ->
    rand:seed(exsss, list_to_integer(Seed)),
    Folder = string:trim(os:cmd("mktemp -d")),
    ets:new(soak_shared, [named_table, public, {write_concurrency, true}]),
    Versions = [version(Number) || Number <- [1, 2]],
    Round = fun() -> run_round(Folder, Versions) end,
    try
        [Round() || _ <- lists:seq(1, 3)],
        timer:sleep(200),
        First = measure(),
        Quarters = [run_quarter(Round, First, 250 * list_to_integer(Seconds)) || _ <- lists:seq(1, 4)],
        {Counts, Means} = lists:unzip(Quarters),
        Last = measure(),
        io:format("~b rounds, mean kilobytes by quarter ~w~nfirst ~0p~nlast  ~0p~n",
                  [lists:sum(Counts), Means, First, Last]),
        check_growth(threads, ?SPARE_THREADS, First, Last),
        check_growth(kilobytes, ?SPARE_KILOBYTES, First, Last),
        lists:sum(Counts) < ?LONG_RUN_ROUNDS orelse check_flat(Means)
    after
        file:del_dir_r(Folder)
    end.

%% Gives the number of rounds, and the mean of the kilobytes that were resident after them.
run_quarter(Round, First, Milliseconds) ->
    repeat(Round, First, erlang:monotonic_time(millisecond) + Milliseconds, 1, 0).

repeat(Round, First, End, Count, EarlierKilobytes) ->
    Round(),
    settle(maps:without([threads, kilobytes], First), ?PATIENCE),
    Kilobytes = EarlierKilobytes + maps:get(kilobytes, measure()),
    case erlang:monotonic_time(millisecond) < End of
        true -> repeat(Round, First, End, Count + 1, Kilobytes);
        false -> {Count, Kilobytes div Count}
    end.

%%% Measuring

measure() ->
    {ok, Status} = file:read_file("/proc/self/status"),
    {ok, Descriptors} = file:list_dir("/proc/self/fd"),
    #{processes => erlang:system_info(process_count), ports => length(erlang:ports()), tables => length(ets:all()),
      names => length(registered()), descriptors => length(Descriptors), threads => field(Status, "Threads"),
      kilobytes => field(Status, "VmRSS")}.

field(Status, Name) ->
    {match, [Digits]} = re:run(Status, Name ++ ":\\s*(\\d+)", [{capture, all_but_first, list}]),
    list_to_integer(Digits).

%% What a dead process held is released a little later.
settle(Wanted, Patience) ->
    case maps:filter(fun(Name, Count) -> Count > maps:get(Name, Wanted, Count) end, measure()) of
        Excess when Excess =:= #{} -> ok;
        Excess when Patience =< 0 -> error({leaked, Excess, Wanted});
        _ -> timer:sleep(5), settle(Wanted, Patience - 5)
    end.

check_growth(Name, Spare, First, Last) ->
    maps:get(Name, Last) =< maps:get(Name, First) + Spare orelse error({grew, Name}).

check_flat([_, Second, _, Fourth]) ->
    100 * Fourth =< (100 + ?SPARE_PERCENT) * Second orelse error({grew, kilobytes}).

%%% Rounds

run_round(Folder, Versions) ->
    upgrade(pick(Versions)),
    Workers = [start_worker(filename:join(Folder, integer_to_list(Number))) || Number <- lists:seq(1, ?WORKERS)],
    Victims = [Pid || {Pid, _} <- Workers, rand:uniform(3) =:= 1],
    [disturb(element(1, pick(Workers))) || _ <- Workers],
    upgrade(pick(Versions)),
    [begin timer:sleep(rand:uniform(4) - 1), exit(Victim, kill) end || Victim <- Victims],
    [await_worker(Worker, Victims) || Worker <- Workers].

start_worker(File) ->
    Seed = rand:uniform(1 bsl 32),
    spawn_monitor(fun() ->
        rand:seed(exsss, Seed),
        [(pick(activities()))(File) || _ <- lists:seq(1, ?STEPS)],
        exit(finished)
    end).

await_worker({Pid, Monitor}, Victims) ->
    receive
        {'DOWN', Monitor, _, _, finished} -> ok;
        {'DOWN', Monitor, _, _, Reason} -> Reason =:= killed andalso lists:member(Pid, Victims) orelse error(Reason)
    after ?PATIENCE ->
        error({hangs, process_info(Pid, [status, current_stacktrace, messages])})
    end.

disturb(Pid) ->
    case rand:uniform(3) of
        1 -> garbage_collect(Pid);
        2 -> process_info(Pid, [current_stacktrace, messages, links, monitors, dictionary, memory]);
        3 -> try erlang:suspend_process(Pid), erlang:resume_process(Pid) catch error:_ -> already_ended end
    end.

version(Number) ->
    Version = "{version, [" ++ integer_to_list(Number) ++ "]}",
    Source = ["-module(soak_upgraded).", "-export([count/2, version/0, wrapper/1]).",
              "count(0, Last) -> Last; count(N, _) -> soak_upgraded:count(N - 1, " ++ Version ++ ").",
              "version() -> " ++ Version ++ ".",
              "wrapper(Tag) -> fun() -> {Tag, " ++ Version ++ "} end."],
    Forms = [element(2, erl_parse:parse_form(element(2, erl_scan:string(Form)))) || Form <- Source],
    {ok, ?UPGRADED, Beam} = compile:forms(Forms),
    Beam.

upgrade(Beam) ->
    case code:soft_purge(?UPGRADED) of
        true -> {module, _} = code:load_binary(?UPGRADED, "", Beam);
        false -> timer:sleep(1), upgrade(Beam)
    end.

%%% What workers do. Whatever one starts is linked to it or owned by it, and so must go when it is killed.

activities() ->
    [fun ordered_signals/1, fun linked_chain/1, fun aliases/1, fun timers/1, fun own_table/1, fun shared_table/1,
     fun names/1, fun constants/1, fun upgraded_code/1, fun files/1, fun child/1, fun tcp/1, fun udp/1].

pick(Choices) -> lists:nth(rand:uniform(length(Choices)), Choices).

payload() -> rand:bytes(pick([1, 60, 70, 5000])).

next() -> receive Message -> Message end.

expect(Wanted) ->
    case next() of
        Wanted -> ok;
        Other -> error({expected, Wanted, Other})
    end.

%% Each sender's messages come in order, and its 'DOWN' after them all.
ordered_signals(_) ->
    Self = self(),
    Count = rand:uniform(200),
    Payload = payload(),
    Send = fun() -> [Self ! {self(), Number, Payload} || Number <- lists:seq(1, Count)] end,
    collect(maps:from_list([{element(1, spawn_opt(Send, [link, monitor])), 0} || _ <- "four"]), Count, Payload).

collect(Seen, _, _) when Seen =:= #{} ->
    ok;
collect(Seen, Count, Payload) ->
    case next() of
        {Pid, Number, Payload} when map_get(Pid, Seen) =:= Number - 1 -> collect(Seen#{Pid := Number}, Count, Payload);
        {'DOWN', _, _, Pid, normal} when map_get(Pid, Seen) =:= Count -> collect(maps:remove(Pid, Seen), Count, Payload)
    end.

linked_chain(_) ->
    Reason = {broken, payload()},
    Length = rand:uniform(30),
    {Pid, Monitor} = spawn_monitor(fun() -> chain(Length, Reason) end),
    expect({'DOWN', Monitor, process, Pid, Reason}).

chain(0, Reason) -> exit(Reason);
chain(Length, Reason) -> spawn_link(fun() -> chain(Length - 1, Reason) end), next().

%% A reply races with giving up on it. None may come afterwards, which the next expect/1 would notice.
aliases(_) ->
    Server = spawn_link(fun() -> next() ! reply end),
    Alias = monitor(process, Server, [{alias, demonitor}]),
    Server ! Alias,
    timer:sleep(rand:uniform(2) - 1),
    demonitor(Alias, [flush]),
    receive reply -> ok after 0 -> ok end.

%% A timer is either cancelled or delivered.
timers(_) ->
    Timers = [erlang:start_timer(rand:uniform(3) - 1, self(), due) || _ <- lists:seq(1, 20)],
    erlang:send_after(3600000, self(), never),
    timer:sleep(rand:uniform(2) - 1),
    [receive {timeout, Timer, due} -> ok end || Timer <- Timers, erlang:cancel_timer(Timer) =:= false].

own_table(_) ->
    Self = self(),
    Rows = [{Key, payload()} || Key <- lists:seq(1, rand:uniform(50))],
    Options = [pick([set, ordered_set, bag]), pick([public, compressed]), {heir, Self, gift}],
    Owner = spawn_link(fun() -> ets:insert(ets:new(own, Options), Rows) end),
    {'ETS-TRANSFER', Table, Owner, gift} = next(),
    Rows = lists:sort(ets:tab2list(Table)),
    rand:uniform(2) =:= 1 andalso ets:delete(Table).

shared_table(_) ->
    [begin
         Payload = payload(),
         ets:insert(soak_shared, {rand:uniform(100), Payload, erlang:crc32(Payload)}),
         ets:delete(soak_shared, rand:uniform(100))
     end || _ <- lists:seq(1, 10)],
    [Sum = erlang:crc32(Payload) || {_, Payload, Sum} <- ets:select(soak_shared, [{'_', [], ['$_']}])].

names(_) ->
    Name = pick([soak_a, soak_b, soak_c]),
    try register(Name, self()) of
        true -> Name ! named, expect(named), unregister(Name)
    catch
        error:badarg -> taken
    end.

%% The term is held while others replace it.
constants(_) ->
    Payload = binary_to_list(payload()),
    persistent_term:put(soak, {Payload, erlang:crc32(Payload)}),
    {Held, Sum} = persistent_term:get(soak),
    timer:sleep(1),
    garbage_collect(),
    Sum = erlang:crc32(Held).

%% The constants and the fun are held while their code is replaced, and perhaps freed.
upgraded_code(_) ->
    Counted = ?UPGRADED:count(rand:uniform(20000), none),
    Inlined = ?UPGRADED:version(),
    Wrapper = ?UPGRADED:wrapper(tag),
    timer:sleep(rand:uniform(4) - 1),
    Wrapped = try Wrapper() of {tag, Version} -> [Version] catch error:{badfun, _} -> [] end,
    [] = lists:usort([Counted, Inlined | Wrapped]) -- [{version, [1]}, {version, [2]}].

files(Name) ->
    Payload = payload(),
    {ok, File} = file:open(Name, [read, write, binary | pick([[], [raw], [raw, delayed_write]])]),
    ok = file:write(File, Payload),
    {ok, Payload} = file:pread(File, 0, byte_size(Payload)),
    rand:uniform(2) =:= 1 andalso file:close(File),
    ok = file:delete(Name).

child(_) ->
    Port = open_port({spawn_executable, "/bin/cat"}, [binary, {packet, 2}]),
    Payloads = [payload() || _ <- lists:seq(1, 5)],
    [port_command(Port, Payload) || Payload <- Payloads],
    [expect({Port, {data, Payload}}) || Payload <- Payloads],
    rand:uniform(2) =:= 1 andalso port_close(Port).

tcp(_) ->
    Options = [binary, {packet, 4}, {active, false}],
    {ok, Listener} = gen_tcp:listen(0, [{ip, ?LOOPBACK} | Options]),
    {ok, Number} = inet:port(Listener),
    {ok, Client} = gen_tcp:connect(?LOOPBACK, Number, Options),
    {ok, Server} = gen_tcp:accept(Listener),
    Payloads = [payload() || _ <- lists:seq(1, 5)],
    [ok = gen_tcp:send(Client, Payload) || Payload <- Payloads],
    ok = inet:setopts(Server, [{active, true}]),
    ok = gen_tcp:close(Client),
    [expect({tcp, Server, Payload}) || Payload <- Payloads],
    expect({tcp_closed, Server}).

udp(_) ->
    {ok, Socket} = gen_udp:open(0, [binary, {ip, ?LOOPBACK}, {active, once}]),
    {ok, Number} = inet:port(Socket),
    Payload = payload(),
    ok = gen_udp:send(Socket, ?LOOPBACK, Number, Payload),
    expect({udp, Socket, ?LOOPBACK, Number, Payload}),
    rand:uniform(2) =:= 1 andalso gen_udp:close(Socket).
