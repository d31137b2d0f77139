%% tests/soak/soak.erl: does everything at once, at random, and checks that nothing hangs, is lost or leaks.
%% It is started by `run`, in a folder of its own.
%%
%% Each round starts workers, kills some at any moment, and waits for the rest. Between rounds the VM is at rest, and
%% is measured. Each family of work is a module soak_FAMILY, whose start/0 gives a map with these keys:
%%
%%   activities  funs for workers to call. Whatever one starts must go when its worker is killed.
%%   prepare, disturb, rest  optional funs, which are called before, during and after each round.
%%   counts      optional names and funs, for what else must not leak.
-module(soak).
-export([main/1]).

-include("soak.hrl").

-define(FAMILIES, ["processes", "code", "io", "tls", "tracing", "nif", "peer"]).
-define(WORKERS, 24).
-define(STEPS, 20).
%% Pool threads linger for a while, and the allocator keeps what the busiest moment needed.
-define(SPARE_THREADS, 2 * ?WORKERS).
-define(SPARE_KILOBYTES, 65536).
%% In a run long enough to have filled the VM's caches, the last quarter may use this much more memory than the second.
-define(LONG_RUN_SECONDS, 240).
-define(SPARE_PERCENT, 10).

main([Seconds, Seed]) ->
    main([Seconds, Seed | ?FAMILIES]);
main([Seconds, Seed | Names]) ->
    rand:seed(exsss, list_to_integer(Seed)),
    Families = [(list_to_atom("soak_" ++ Name)):start() || Name <- Names],
    [run_round(Families) || _ <- lists:seq(1, 3)],
    timer:sleep(200),
    First = measure(Families),
    Quarters = [run_quarter(Families, First, 250 * list_to_integer(Seconds)) || _ <- lists:seq(1, 4)],
    {Counts, Means} = lists:unzip(Quarters),
    Last = measure(Families),
    io:format("~b rounds, mean kilobytes by quarter ~w~nfirst ~0p~nlast  ~0p~n",
              [lists:sum(Counts), Means, First, Last]),
    check_growth(threads, ?SPARE_THREADS, First, Last),
    check_growth(kilobytes, ?SPARE_KILOBYTES, First, Last),
    list_to_integer(Seconds) < ?LONG_RUN_SECONDS orelse check_flat(Means).

%% Gives the number of rounds, and the mean of the kilobytes that were resident after them.
run_quarter(Families, First, Milliseconds) ->
    repeat(Families, First, erlang:monotonic_time(millisecond) + Milliseconds, 1, 0).

repeat(Families, First, End, Count, EarlierKilobytes) ->
    run_round(Families),
    settle(Families, maps:without([threads, kilobytes], First), ?PATIENCE),
    Kilobytes = EarlierKilobytes + maps:get(kilobytes, measure(Families)),
    case erlang:monotonic_time(millisecond) < End of
        true -> repeat(Families, First, End, Count + 1, Kilobytes);
        false -> {Count, Kilobytes div Count}
    end.

%%% Measuring

measure(Families) ->
    {ok, Status} = file:read_file("/proc/self/status"),
    {ok, Descriptors} = file:list_dir("/proc/self/fd"),
    Own = maps:from_list([{Name, Count()} || #{counts := Counts} <- Families, {Name, Count} <- maps:to_list(Counts)]),
    Own#{processes => erlang:system_info(process_count), ports => length(erlang:ports()), tables => length(ets:all()),
         names => length(registered()), descriptors => length(Descriptors), threads => field(Status, "Threads"),
         kilobytes => field(Status, "VmRSS")}.

field(Status, Name) ->
    {match, [Digits]} = re:run(Status, Name ++ ":\\s*(\\d+)", [{capture, all_but_first, list}]),
    list_to_integer(Digits).

%% What a dead process held is released a little later.
settle(Families, Wanted, Patience) ->
    case maps:filter(fun(Name, Count) -> Count > maps:get(Name, Wanted, Count) end, measure(Families)) of
        Excess when Excess =:= #{} -> ok;
        Excess when Patience =< 0 -> error({leaked, Excess, Wanted});
        _ -> timer:sleep(5), settle(Families, Wanted, Patience - 5)
    end.

check_growth(Name, Spare, First, Last) ->
    maps:get(Name, Last) =< maps:get(Name, First) + Spare orelse error({grew, Name}).

check_flat([_, Second, _, Fourth]) ->
    100 * Fourth =< (100 + ?SPARE_PERCENT) * Second orelse error({grew, kilobytes}).

%%% Rounds

run_round(Families) ->
    [Prepare() || #{prepare := Prepare} <- Families],
    Activities = lists:append([maps:get(activities, Family) || Family <- Families]),
    Workers = [start_worker(Activities) || _ <- lists:seq(1, ?WORKERS)],
    Victims = [Pid || {Pid, _} <- Workers, rand:uniform(3) =:= 1],
    [disturb(element(1, pick(Workers))) || _ <- Workers],
    [Disturb() || #{disturb := Disturb} <- Families],
    [begin timer:sleep(rand:uniform(4) - 1), exit(Victim, kill) end || Victim <- Victims],
    [await_worker(Worker, Victims) || Worker <- Workers],
    [Rest() || #{rest := Rest} <- Families].

start_worker(Activities) ->
    Seed = rand:uniform(1 bsl 32),
    spawn_monitor(fun() ->
        rand:seed(exsss, Seed),
        [(pick(Activities))() || _ <- lists:seq(1, ?STEPS)],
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
