%% The timers of processes that have ended do not pile up, holding on to large messages.
-module(timers_of_the_dead).
-export([main/1]).

-define(BYTES, 2000000).

main(_) ->
    Large = binary:copy(<<1>>, ?BYTES),
    [leave_timer(Large) || _ <- lists:seq(1, 500)],
    garbage_collect(),
    {binary, Binaries} = process_info(self(), binary),
    Holders = lists:max([Count || {_, Size, Count} <- Binaries, Size >= byte_size(Large)]),
    io:format("most have let go of their message: ~p~n", [Holders < 100 andalso binary:first(Large) =:= 1]).

leave_timer(Message) ->
    {_, Monitor} = spawn_monitor(fun() -> erlang:send_after(3600000, self(), Message) end),
    receive {'DOWN', Monitor, _, _, normal} -> ok end.
