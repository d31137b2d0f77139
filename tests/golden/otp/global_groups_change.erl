%% A release upgrade tells kernel of changed parameters, and global_group takes them up.
-module(global_groups_change).
-export([main/1]).

main(_) ->
    show(at_first),
    ok = kernel:config_change([], [{global_groups, groups(first)}], []),
    show(added),
    ok = kernel:config_change([{global_groups, groups(second)}], [], []),
    show(changed),
    ok = application:unset_env(kernel, global_groups),
    ok = kernel:config_change([], [], [global_groups]),
    show(removed).

groups(Name) ->
    Groups = [{Name, [node()]}, {others, [other@localhost]}],
    ok = application:set_env(kernel, global_groups, Groups),
    Groups.

show(Step) -> io:format("~p: ~p~n", [Step, global_group:global_groups()]).
