%% Nothing is torn or lost while tables and persistent terms are changed, handed on and deleted under their readers.
-module(races).
-export([main/1]).

-include("../helpers/results.hrl").
-include("../helpers/processes.hrl").

main(_) ->
    [
        fact(io_lib:format("~w", [Options]), pairs(ets:new(table, [public | Options])))
     || Options <- [[set], [set, {write_concurrency, true}, {read_concurrency, true}], [ordered_set]]
    ],
    fact("deleted under readers", parallel([fun() -> recreate(1000) end, fun() -> peek(10000) end])),
    fact("given to dying processes", lists:usort([give_to_dying() || _ <- lists:seq(1, 300)])),
    fact("heirs", inherit()),
    fact("persistent terms", parallel([fun() -> publish(300) end, fun() -> read_published(10000) end])).

%% `a` and `b` are written together, so `b` is never behind an `a` that was read earlier; and swaps lose no update.
pairs(Table) ->
    ets:insert(Table, [{a, 0}, {b, 0}, {swapped, 0}]),
    Rounds = lists:seq(1, 5000),
    Write = fun() -> lists:all(fun(N) -> ets:insert(Table, [{a, N}, {{filler, N}, N}, {b, N}]) end, Rounds) end,
    Read = fun() -> lists:all(fun(_) -> read_pair(Table) end, Rounds) end,
    Swap = fun() -> lists:all(fun(_) -> swap(Table) end, Rounds) end,
    Scan = fun() -> lists:all(fun(_) -> ets:select_count(Table, atoms()) =:= 3 end, lists:seq(1, 20)) end,
    {parallel([Write, Read, Swap, Swap, Scan]), ets:lookup(Table, swapped)}.

atoms() -> [{{'$1', '_'}, [], [{is_atom, '$1'}]}].

read_pair(Table) ->
    A = ets:lookup_element(Table, a, 2),
    ets:lookup_element(Table, b, 2) >= A.

swap(Table) ->
    [{swapped, N} = Old] = ets:lookup(Table, swapped),
    ets:select_replace(Table, [{Old, [], [{const, {swapped, N + 1}}]}]) =:= 1 orelse swap(Table).

recreate(0) ->
    done;
recreate(N) ->
    ets:new(fleeting, [named_table, public]),
    ets:insert(fleeting, {key, lists:seq(1, 10)}),
    ets:delete(fleeting),
    recreate(N - 1).

peek(0) ->
    done;
peek(N) ->
    try ets:lookup(fleeting, key) of
        [] -> ok;
        [{key, List}] -> 55 = lists:sum(List)
    catch
        error:badarg -> ok
    end,
    peek(N - 1).

give_to_dying() ->
    Table = ets:new(table, []),
    {Pid, Monitor} = spawn_monitor(fun() -> ok end),
    try
        ets:give_away(Table, Pid, gift)
    catch
        error:badarg -> ets:delete(Table)
    end,
    down(Monitor),
    ets:info(Table).

inherit() ->
    Self = self(),
    {Dead, Monitor} = spawn_monitor(fun() -> ok end),
    down(Monitor),
    [{Lost, Kept, Revoked}] = parallel([
        fun() ->
            Tables = [ets:new(table, [{heir, Heir, [will]}]) || Heir <- [Dead, Self, Self]],
            ets:setopts(lists:last(Tables), {heir, none}),
            list_to_tuple(Tables)
        end
    ]),
    receive
        {'ETS-TRANSFER', Kept, _, Will} -> {Will, ets:info(Kept, heir) =:= Self, ets:info(Lost), ets:info(Revoked)}
    end.

publish(0) ->
    done;
publish(N) ->
    persistent_term:put({?MODULE, N}, N),
    persistent_term:erase({?MODULE, N + 40}),
    N rem 10 =:= 0 andalso persistent_term:put(?MODULE, {N, integer_to_list(N)}),
    publish(N - 1).

read_published(0) ->
    done;
read_published(Count) ->
    {N, Text} = persistent_term:get(?MODULE, {0, "0"}),
    N = list_to_integer(Text),
    N = persistent_term:get({?MODULE, N}, N),
    read_published(Count - 1).

parallel(Funs) ->
    Monitors = [spawn_monitor(fun() -> exit(Fun()) end) || Fun <- Funs],
    [down(Monitor) || {_, Monitor} <- Monitors].
