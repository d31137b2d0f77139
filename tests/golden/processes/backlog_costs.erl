%% With a backlog of 20,000 messages, a call, a flush or a priority message takes no more work than without one.
%% otp: 28
%% clause-only: counts reductions
%% no-gc-stress: a long mailbox
-module(backlog_costs).
-export([main/1]).

-define(BACKLOG, 20000).
-define(ROUNDS, 200).

main(_) ->
    [self() ! {job, N} || N <- lists:seq(1, ?BACKLOG)],
    Alias = alias([priority]),
    check("flush of a message that is there", fun flush_after_exit/0),
    check("flush of a message that was taken", fun flush_after_receive/0),
    check("priority messages during a call", fun() -> call_with_interruptions(Alias) end),
    {messages, Messages} = process_info(self(), messages),
    {Urgent, Jobs} = lists:splitwith(fun(Message) -> Message =:= urgent end, Messages),
    io:format("~w urgent, then the jobs: ~w~n", [length(Urgent), Jobs =:= [{job, N} || N <- lists:seq(1, ?BACKLOG)]]).

check(Name, Step) ->
    {reductions, Before} = process_info(self(), reductions),
    [Step() || _ <- lists:seq(1, ?ROUNDS)],
    {reductions, After} = process_info(self(), reductions),
    io:format("~s: cheap ~w~n", [Name, (After - Before) div ?ROUNDS < ?BACKLOG div 10]).

flush_after_exit() ->
    {Pid, First} = spawn_monitor(fun() -> ok end),
    Second = monitor(process, Pid),
    receive {'DOWN', Second, _, _, _} -> demonitor(First, [flush]) end.

flush_after_receive() ->
    Monitor = monitor(process, spawn(fun() -> ok end)),
    receive {'DOWN', Monitor, _, _, _} -> demonitor(Monitor, [flush]) end.

call_with_interruptions(Alias) ->
    Caller = self(),
    Reference = make_ref(),
    spawn(fun() -> [erlang:send(Alias, urgent, [priority]) || _ <- [1, 2, 3], erlang:yield()], Caller ! Reference end),
    receive Reference -> ok end.
