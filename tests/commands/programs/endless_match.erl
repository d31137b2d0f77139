%% Kills processes in the middle of matches that would take days, for limits_test.py.
-module(endless_match).
-export([main/1]).

main(_) ->
    Words = <<(binary:copy(<<"ab ">>, 3000000))/binary, "!">>,
    Searches = [{"(\\w+ ?)*+$", []}, {"(\\w+ ?)*+$", [{match_limit, 1000000000}]}, {"^a|(\\w+ ?)*+$", [global]}],
    Matchers = [spawn_monitor(re, run, [Words, Pattern, Options]) || {Pattern, Options} <- Searches],
    wait_until(fun() -> pool_threads() > length(Matchers) end),
    [exit(Pid, kill) || {Pid, _} <- Matchers],
    Reasons = [receive {'DOWN', Monitor, _, _, Reason} -> Reason end || {_, Monitor} <- Matchers],
    wait_until(fun() -> pool_threads() =< 1 end),
    io:format("~w ~w~n", [Reasons, re:run(Words, "b !")]).

%% Those that are running, the one that reads these files among them.
pool_threads() ->
    States = [file:read_file(Path) || Path <- filelib:wildcard("/proc/self/task/*/stat")],
    length([State || {ok, State} <- States, binary:match(State, <<"(clause-pool) R">>) =/= nomatch]).

wait_until(Test) ->
    Test() orelse (timer:sleep(10) =:= ok andalso wait_until(Test)).
