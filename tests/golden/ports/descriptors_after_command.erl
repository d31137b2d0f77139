%% A command that has been run to its end holds no descriptor any more.
%% clause-only: OTP closes a port's descriptors some time after the port
-module(descriptors_after_command).
-export([main/1]).

main(_) ->
    Counts = [count_after_command() || _ <- lists:seq(1, 100)],
    io:format("different counts: ~p~n", [length(lists:usort(Counts))]).

count_after_command() ->
    "" = os:cmd("true"),
    {ok, Names} = file:list_dir("/proc/self/fd"),
    length(Names).
