%% With few addresses the tables are smaller, and filling one is an ordinary error.
-module(addresses).
-export([main/1]).

main(_) ->
    io:format("sum ~p~n", [lists:sum(lists:seq(1, 100000))]),
    io:format("processes ~p~n", [fill(fun(_) -> spawn(timer, sleep, [infinity]) end, fun(Pid) -> exit(Pid, kill) end)]),
    io:format("atoms ~p~n", [fill(fun(Number) -> list_to_atom(integer_to_list(Number)) end, fun is_atom/1)]).

fill(Make, Release) -> fill(Make, Release, 0, []).

fill(Make, Release, Count, Made) ->
    try Make(Count) of
        New -> fill(Make, Release, Count + 1, [New || is_pid(New)] ++ Made)
    catch
        error:Reason ->
            lists:foreach(Release, Made),
            Reason
    end.
