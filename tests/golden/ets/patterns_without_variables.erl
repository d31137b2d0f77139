%% A pattern without variables matches the objects that are exactly the same, in every type of table.
-module(patterns_without_variables).
-export([main/1]).

main(_) ->
    Objects = [{1, a}, {1, b}, {1, a}, {2.0, [x]}, {3, #{k => v, l => w}}],
    Patterns = [{1, a}, {1.0, a}, {1, c}, {2, [x]}, {2.0, [x]}, {1}, {}, {3, #{k => v}}, atom],
    lists:foreach(
        fun(Type) ->
            Table = ets:new(table, [Type]),
            [ets:insert(Table, Object) || Object <- Objects],
            io:format("~p: ~w~n", [Type, [length(ets:match_object(Table, Pattern)) || Pattern <- Patterns]])
        end,
        [set, ordered_set, bag, duplicate_bag]
    ).
