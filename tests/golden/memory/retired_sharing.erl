%% A process that holds many pointers into a persistent term gets one copy of it when it is erased, not one for each.
%% Other persistent terms are still sent without being copied.
%% no-gc-stress: large terms
-module(retired_sharing).
-export([main/1]).

main(_) ->
    persistent_term:put(tokens, lists:seq(1, 150000)),
    persistent_term:put(other, lists:seq(1, 1000)),
    Marks = marks(persistent_term:get(tokens), 0),
    garbage_collect(),
    Echo = spawn_link(fun echo/0),
    persistent_term:erase(tokens),
    io:format("others stay shared: ~w~n", [until_copied(Echo)]),
    garbage_collect(),
    {memory, Bytes} = process_info(self(), memory),
    io:format("copied once: ~w~n", [Bytes < 30000000]),
    io:format("~w~n", [lists:sum([hd(Mark) + length(Mark) || Mark <- Marks])]).

marks([], _) -> [];
marks([_ | Rest] = List, Count) when Count rem 500 =:= 0 -> [List | marks(Rest, Count + 1)];
marks([_ | Rest], Count) -> marks(Rest, Count + 1).

until_copied(Echo) ->
    Other = persistent_term:get(other),
    Echo ! {self(), Other},
    Shared = receive {Echo, Returned} -> erts_debug:same(Returned, Other) end,
    {memory, Bytes} = process_info(self(), memory),
    Shared andalso (Bytes > 2000000 orelse until_copied(Echo)).

echo() -> receive {From, Term} -> From ! {self(), Term}, echo() end.
