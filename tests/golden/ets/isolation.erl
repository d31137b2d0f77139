%% No process sees half of an insertion of many objects, or half of a table's deletion.
%% clause-only: OTP deletes all objects in steps
-module(isolation).
-export([main/1]).

-define(ROUNDS, 2000).

-include("../helpers/results.hrl").

main(_) ->
    [fact("sizes between empty and full", partial_sizes(Options)) || Options <- [[], [{write_concurrency, true}]]],
    fact("names still taken by a table that is gone", length([taken || _ <- lists:seq(1, ?ROUNDS), is_name_kept()])).

partial_sizes(Options) ->
    Table = ets:new(table, [public | Options]),
    Objects = [{Key} || Key <- lists:seq(1, 100)],
    Refill = fun(_) -> ets:insert(Table, Objects), ets:delete_all_objects(Table) end,
    {_, Monitor} = spawn_monitor(fun() -> lists:foreach(Refill, lists:seq(1, ?ROUNDS)) end),
    watch_size(Table, Monitor, 0).

watch_size(Table, Monitor, Seen) ->
    receive
        {'DOWN', Monitor, _, _, normal} -> Seen
    after 0 ->
        case ets:info(Table, size) of
            Size when Size =:= 0; Size =:= 100 -> watch_size(Table, Monitor, Seen);
            _ -> watch_size(Table, Monitor, Seen + 1)
        end
    end.

is_name_kept() ->
    Options = [named_table, public, {write_concurrency, true}],
    ets:new(contested, Options),
    spawn_link(fun() -> ets:delete(contested) end),
    await_deletion(),
    try ets:new(contested, Options) of
        contested -> not ets:delete(contested)
    catch
        error:badarg -> timer:sleep(10), true
    end.

await_deletion() ->
    ets:whereis(contested) =:= undefined orelse await_deletion().
