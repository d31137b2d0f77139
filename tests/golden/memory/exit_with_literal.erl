%% A process that is ending is not asked to copy the literals it uses, yet it still sends its reason to every watcher.
-module(exit_with_literal).
-export([main/1]).

-define(ROUNDS, 20).
-define(WATCHES, 30).
%% Enough that erasing the term starts to free it at once.
-define(BALLAST_BYTES, 3000000).

main(_) ->
    Reason = lists:seq(1, 10000),
    Ballast = <<0:?BALLAST_BYTES/unit:8>>,
    Results = [exit_while_erased(Reason, Ballast, Round) || Round <- lists:seq(1, ?ROUNDS)],
    io:format("every reason is whole: ~p~n", [lists:usort(lists:append(Results))]).

exit_while_erased(Reason, Ballast, Round) ->
    persistent_term:put(reason, {Reason, Ballast}),
    Self = self(),
    Pid = spawn(fun() -> exit_once_erased(Self, Round) end),
    Monitors = [monitor(process, Pid) || _ <- lists:seq(1, ?WATCHES)],
    Pid ! watched,
    Copy = lists:reverse(lists:reverse(Reason)),
    poll(holding),
    persistent_term:erase(reason),
    %% A long comparison keeps this scheduler from starting to free the term until the other process is ending.
    true = lists:duplicate(Round, Reason) =:= lists:duplicate(Round, Copy),
    [receive {'DOWN', Monitor, process, Pid, Got} -> Got =:= Reason end || Monitor <- Monitors].

exit_once_erased(Parent, Round) ->
    {Reason, _} = persistent_term:get(reason),
    receive watched -> Parent ! holding end,
    await_erasure(),
    [erlang:yield() || _ <- lists:seq(1, Round rem 3)],
    exit(Reason).

%% Both processes stay busy, so that they come to run on different schedulers.
poll(Message) ->
    receive Message -> ok after 0 -> poll(Message) end.

await_erasure() ->
    persistent_term:get(reason, erased) =:= erased orelse await_erasure().
