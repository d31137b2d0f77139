%% Counters, elements and whole objects are updated in place, whatever the size of their values.
-module(updates).
-export([main/1]).

-include("../helpers/results.hrl").

main(_) ->
    [update(ets:new(table, [Type, {keypos, 2}])) || Type <- [set, ordered_set]],
    Bag = ets:new(table, [duplicate_bag]),
    ets:insert(Bag, [{k, N rem 3} || N <- lists:seq(1, 7)]),
    Replaced = ets:select_replace(Bag, [{{'$1', 1}, [], [{{'$1', "one"}}]}]),
    Deleted = ets:select_delete(Bag, [{{k, 2}, [], [true]}]),
    fact("within one key", {Replaced, Deleted, ets:lookup(Bag, k), ets:info(Bag, size)}),
    Empty = ets:new(table, []),
    Before = ets:info(Empty, memory),
    ets:insert(Empty, {k, lists:seq(1, 1000)}),
    During = ets:info(Empty, memory),
    ets:update_element(Empty, k, {2, []}),
    ets:delete(Empty, k),
    fact("memory", {During - Before >= 2000, ets:info(Empty, memory) - Before}).

update(Table) ->
    Huge = 1 bsl 64,
    fact("default", ets:update_counter(Table, k, 5, {tag, ignored, 10, 0})),
    fact("to a big integer and back", [ets:update_counter(Table, k, Step) || Step <- [Huge, 0, -Huge]]),
    fact("several", ets:update_counter(Table, k, [{3, 1}, {4, Huge}, {3, 1}, {4, -Huge}])),
    fact("thresholds", ets:update_counter(Table, k, [{3, 1, 18, 0}, {3, 1, 18, 0}, {3, -1, 0, 9}, {3, 0, 5, 7}])),
    Held = ets:lookup(Table, k),
    ets:update_element(Table, k, [{1, binary:copy(<<"x">>, 70)}, {4, 1.0e300}]),
    ets:update_element(Table, k, {3, small}),
    fact("elements", {Held, ets:lookup(Table, k)}),
    fact("shared binaries", [{bytes, Size} || {_, Size, _} <- ets:info(Table, binary)]),
    ets:insert(Table, {old, {k, 1}}),
    Specs = [
        [{{old, {k, 1}}, [], [{const, {new, {k, 1}}}]}],
        [{{'$1', {k, '$2'}}, [], [{{['$1'], {{k, '$2'}}}}]}],
        [{{'$1', {k, '$2'}}, [], [{{'$1', {{'$2', k}}}}]}],
        [{{'_', '_'}, [], [{{1, '_'}}]}]
    ],
    Counts = [attempt(fun() -> ets:select_replace(Table, Spec) end) || Spec <- Specs],
    fact("replace", {Counts, ets:take(Table, {k, 1})}).
