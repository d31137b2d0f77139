%% Large binaries between two nodes: one process sends binaries of 128 kB, 1 MB and 8 MB in turn, as fast as the
%% connection takes them, and the receiver looks at both ends of each.
%% Size: rounds of 24 MB, which are 8 MB of each size.
-module(large_binaries).
-export([main/1]).

-define(SIZE, 30).
-define(MEGABYTE, 1048576).

-include("two_nodes.hrl").

main([]) -> on_two_nodes(?SIZE);
main([Size]) -> on_two_nodes(list_to_integer(Size)).

job(Other, Rounds) ->
    Sizes = lists:duplicate(64, ?MEGABYTE div 8) ++ lists:duplicate(8, ?MEGABYTE) ++ [8 * ?MEGABYTE],
    Whole = binary:copy(<<"0123456789abcdef">>, 8 * ?MEGABYTE div 16),
    {Receiver, Monitor} = spawn_monitor(Other, fun() -> count(0) end),
    _ = [Receiver ! {data, binary:part(Whole, 0, Size)} || _ <- lists:seq(1, Rounds), Size <- Sizes],
    Receiver ! stop,
    receive
        {'DOWN', Monitor, process, _, {sum, Sum}} -> Sum
    end.

count(Sum) ->
    receive
        {data, Data} -> count(Sum + byte_size(Data) + binary:first(Data) + binary:last(Data));
        stop -> exit({sum, Sum})
    end.
