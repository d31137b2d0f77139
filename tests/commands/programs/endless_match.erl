%% Kills processes in the middle of matches that would take days, for limits_test.py.
-module(endless_match).
-export([main/1]).

main(_) ->
    Words = <<(binary:copy(<<"ab ">>, 3000000))/binary, "!">>,
    Searches = [{"(\\w+ ?)*+$", []}, {"(\\w+ ?)*+$", [{match_limit, 1000000000}]}, {"^a|(\\w+ ?)*+$", [global]}],
    Matchers = [spawn_monitor(re, run, [Words, Pattern, Options]) || {Pattern, Options} <- Searches],
    wait_until(fun() -> lists:all(fun({Pid, _}) -> process_info(Pid, status) =:= {status, waiting} end, Matchers) end),
    %% A match that is only long gets its turns among them.
    Result = re:run(<<(binary:copy(<<"ab ">>, 3000))/binary, "!a.">>, "(\\w+ ?)*+[.;]", [{capture, first}]),
    [exit(Pid, kill) || {Pid, _} <- Matchers],
    Reasons = [receive {'DOWN', Monitor, _, _, Reason} -> Reason end || {_, Monitor} <- Matchers],
    %% The pool's threads end when they have been idle for a while, and so they can only if the matches have stopped.
    wait_until(fun() -> pool_threads() =< 1 end),
    io:format("~w ~w~n", [Reasons, Result]).

%% One of them reads these files.
pool_threads() ->
    length([Path || Path <- filelib:wildcard("/proc/self/task/*/comm"),
                    file:read_file(Path) =:= {ok, <<"clause-pool\n">>}]).

wait_until(Test) ->
    Test() orelse (timer:sleep(10) =:= ok andalso wait_until(Test)).
