%% A process that is killed for an heir's data or a gift too large to copy leaves no table or name behind.
%% clause-only: OTP tries to copy the term, and ends for want of memory
-module(refused_gifts).
-export([main/1]).

main(_) ->
    Main = self(),
    Vast = fun() -> lists:foldl(fun(_, Half) -> {Half, Half} end, leaf, lists:seq(1, 45)) end,
    logger:set_primary_config(level, none),
    show(new, fun() -> ets:new(name, [named_table, {heir, Main, Vast()}]) end),
    show(setopts, fun() -> ets:setopts(ets:new(name, [named_table]), {heir, Main, Vast()}) end),
    show(give_away, fun() -> ets:give_away(ets:new(name, [named_table]), Main, Vast()) end).

show(Label, Fun) ->
    {_, Monitor} = spawn_monitor(Fun),
    receive {'DOWN', Monitor, _, _, Reason} -> io:format("~w: ~w ~w~n", [Label, Reason, ets:whereis(name)]) end,
    true = ets:delete(ets:new(name, [named_table])).
