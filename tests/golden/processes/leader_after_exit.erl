%% group_leader/2 takes effect after an exit signal that its caller sent before.
-module(leader_after_exit).
-export([main/1]).

main(_) ->
    io:format("killed: ~p~n", [lists:usort([after_exit(false) || _ <- lists:seq(1, 100)])]),
    io:format("trapping: ~p~n", [lists:usort([after_exit(true) || _ <- lists:seq(1, 100)])]).

after_exit(Traps) ->
    Parent = self(),
    Child = spawn(fun() ->
        process_flag(trap_exit, Traps),
        Parent ! ready,
        timer:sleep(infinity)
    end),
    receive ready -> ok end,
    exit(Child, bang),
    try group_leader(Parent, Child) of
        true -> process_info(Child, group_leader) =:= {group_leader, Parent}
    catch
        error:badarg -> badarg
    after
        exit(Child, kill)
    end.
