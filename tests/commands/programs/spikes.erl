%% A program of limits_test.py: after each spike it waits until the VM has given most of that memory back.
-module(spikes).
-export([main/1]).

main(["threads"]) ->
    io:format("~w~n", [spike(fun threads/1)]);
main([]) ->
    Spikes = [{processes, fun processes/1}, {table, fun table/1}, {binaries, fun binaries/1}, {processes, fun processes/1}],
    [io:format("~w ~w~n", [Name, spike(Job)]) || {Name, Job} <- Spikes].

spike(Job) ->
    Before = resident_bytes(),
    Parent = self(),
    spawn_link(fun() -> Job(fun() -> Parent ! {peak, resident_bytes()} end) end),
    receive
        {peak, Peak} when Peak > Before + 40000000 -> await_fall(Before + (Peak - Before) div 4)
    end.

await_fall(Bytes) -> resident_bytes() < Bytes orelse (timer:sleep(50) =:= ok andalso await_fall(Bytes)).

processes(AtPeak) ->
    Pids = [spawn(fun() -> receive stop -> ok end end) || _ <- lists:seq(1, 150000)],
    true = lists:sort(Pids) -- erlang:processes() =:= [],
    AtPeak(),
    [Pid ! stop || Pid <- Pids].

%% What is allocated last and kept stops malloc from merely lowering the top of its heap.
table(AtPeak) ->
    Table = ets:new(rows, []),
    lists:foreach(fun(Key) -> ets:insert(Table, {Key, lists:seq(1, 10)}) end, lists:seq(1, 400000)),
    persistent_term:put(table, binary:copy(<<0>>, 10000)),
    AtPeak().

binaries(AtPeak) ->
    put(binaries, [binary:copy(<<0>>, 10000) || _ <- lists:seq(1, 8000)]),
    persistent_term:put(binaries, binary:copy(<<0>>, 10000)),
    AtPeak().

%% Each thread has an arena of malloc's, and each of these is too small for malloc to trim it unasked.
threads(AtPeak) ->
    Parent = self(),
    Workers = [spawn_link(fun() -> hold_binaries(Parent) end) || _ <- lists:seq(1, erlang:system_info(schedulers))],
    [receive {holding, Worker} -> ok end || Worker <- Workers],
    AtPeak(),
    [Worker ! stop || Worker <- Workers].

hold_binaries(Parent) ->
    compute_until(erlang:monotonic_time(millisecond) + 300),
    %% Small allocations go into this hole, so the large ones stay at the arena's end.
    put(hole, binary:copy(<<0>>, 900000)),
    persistent_term:put(self(), binary:copy(<<0>>, 200000)),
    erase(hole),
    erlang:garbage_collect(),
    put(binaries, [binary:copy(<<0>>, 1000000) || _ <- lists:seq(1, 6)]),
    Parent ! {holding, self()},
    receive stop -> ok end.

compute_until(Time) -> erlang:monotonic_time(millisecond) >= Time orelse compute_until(Time).

resident_bytes() ->
    {ok, Status} = file:read_file("/proc/self/status"),
    [_, Rest] = binary:split(Status, <<"RssAnon:">>),
    1024 * element(1, string:to_integer(string:trim(Rest))).
