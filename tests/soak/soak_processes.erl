%% The soak's work on signals, timers, tables, names and persistent terms.
-module(soak_processes).
-export([start/0]).

-include("soak.hrl").

start() ->
    ets:new(soak_shared, [named_table, public, {write_concurrency, true}]),
    #{activities => [fun ordered_signals/0, fun linked_chain/0, fun aliases/0, fun timers/0, fun own_table/0,
                     fun shared_table/0, fun names/0, fun constants/0]}.

%% Each sender's messages come in order, and its 'DOWN' after them all.
ordered_signals() ->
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

linked_chain() ->
    Reason = {broken, payload()},
    Length = rand:uniform(30),
    {Pid, Monitor} = spawn_monitor(fun() -> chain(Length, Reason) end),
    expect({'DOWN', Monitor, process, Pid, Reason}).

chain(0, Reason) -> exit(Reason);
chain(Length, Reason) -> spawn_link(fun() -> chain(Length - 1, Reason) end), next().

%% A reply races with giving up on it. None may come afterwards, which the next expect/1 would notice.
aliases() ->
    Server = spawn_link(fun() -> next() ! reply end),
    Alias = monitor(process, Server, [{alias, demonitor}]),
    Server ! Alias,
    timer:sleep(rand:uniform(2) - 1),
    demonitor(Alias, [flush]),
    receive reply -> ok after 0 -> ok end.

%% A timer is either cancelled or delivered.
timers() ->
    Timers = [erlang:start_timer(rand:uniform(3) - 1, self(), due) || _ <- lists:seq(1, 20)],
    erlang:send_after(3600000, self(), never),
    timer:sleep(rand:uniform(2) - 1),
    [receive {timeout, Timer, due} -> ok end || Timer <- Timers, erlang:cancel_timer(Timer) =:= false].

own_table() ->
    Self = self(),
    Rows = [{Key, payload()} || Key <- lists:seq(1, rand:uniform(50))],
    Options = [pick([set, ordered_set, bag]), pick([public, compressed]), {heir, Self, gift}],
    Owner = spawn_link(fun() -> ets:insert(ets:new(own, Options), Rows) end),
    {'ETS-TRANSFER', Table, Owner, gift} = next(),
    Rows = lists:sort(ets:tab2list(Table)),
    rand:uniform(2) =:= 1 andalso ets:delete(Table).

shared_table() ->
    [begin
         Payload = payload(),
         ets:insert(soak_shared, {rand:uniform(100), Payload, erlang:crc32(Payload)}),
         ets:delete(soak_shared, rand:uniform(100))
     end || _ <- lists:seq(1, 10)],
    [Sum = erlang:crc32(Payload) || {_, Payload, Sum} <- ets:select(soak_shared, [{'_', [], ['$_']}])].

names() ->
    Name = pick([soak_a, soak_b, soak_c]),
    try register(Name, self()) of
        true -> Name ! named, expect(named), unregister(Name)
    catch
        error:badarg -> taken
    end.

%% The term is held while others replace it.
constants() ->
    Payload = binary_to_list(payload()),
    persistent_term:put(soak, {Payload, erlang:crc32(Payload)}),
    {Held, Sum} = persistent_term:get(soak),
    timer:sleep(1),
    garbage_collect(),
    Sum = erlang:crc32(Held).
