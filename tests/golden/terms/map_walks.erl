%% Every way through a large map meets each key once, also when taking keys from its front has left the rest crowded.
%% no-gc-stress: large maps
-module(map_walks).
-export([main/1]).

main(_) ->
    Map = maps:from_list([{key(Step), Step} || Step <- lists:seq(1, 70000)]),
    <<131, Encoding/binary>> = term_to_binary({Map, [Map | Map]}, [deterministic, {minor_version, 2}]),
    io:format("deterministic: ~w~n", [erlang:crc32(Encoding)]),
    Repeats = maps:from_list([{Step rem 280000, Step} || Step <- lists:seq(0, 559999)]),
    io:format("the last wins: ~w~n", [{map_size(Repeats), lists:sum(maps:values(Repeats))}]),
    drain(Map, [70000, 20000, 700, 33, 32, 1, 0]).

key(Step) -> element(Step rem 3 + 1, {Step, {Step}, integer_to_binary(Step)}).

drain(_, []) ->
    ok;
drain(Map, [Size | Sizes]) when map_size(Map) =:= Size ->
    Pairs = lists:sort(maps:to_list(Map)),
    Checks = [length(lists:usort(Pairs)) =:= Size,
              lists:sort(maps:fold(fun(Key, Value, Seen) -> [{Key, Value} | Seen] end, [], Map)) =:= Pairs,
              lists:sort(lists:zip(maps:keys(Map), maps:values(Map))) =:= Pairs,
              binary_to_term(term_to_binary(Map)) =:= Map],
    io:format("~w: ~w~n", [Size, Checks]),
    drain(Map, Sizes);
drain(Map, Sizes) ->
    {Key, _, _} = maps:next(maps:iterator(Map)),
    drain(maps:remove(Key, Map), Sizes).
