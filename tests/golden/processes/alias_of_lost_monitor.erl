%% An explicit alias outlasts a monitor that fires at once, because its target cannot be reached.
-module(alias_of_lost_monitor).
-export([main/1]).

-include("../helpers/results.hrl").
-include("../helpers/processes.hrl").

main(_) ->
    Remote = binary_to_term(<<131, 88, 119, 8, "far@away", 1:32, 0:32, 1:32>>),
    [fact(atom_to_list(Mode), through_alias(Remote, Mode)) || Mode <- [explicit_unalias, demonitor, reply_demonitor]].

through_alias(Pid, Mode) ->
    Alias = monitor(process, Pid, [{alias, Mode}]),
    Reason = down(Alias),
    Alias ! by_alias,
    self() ! by_pid,
    receive by_pid -> ok end,
    {Reason, flush(), unalias(Alias)}.
