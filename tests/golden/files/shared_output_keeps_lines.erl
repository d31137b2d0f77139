%% Programs that print into one pipe or file cut neither each other's lines nor a short report of several lines.
-module(shared_output_keeps_lines).
-export([main/1]).

main([[Letter]]) ->
    Line = lists:duplicate(99, Letter),
    [io:format("~s~n~s~n", [Line, Line]) || _ <- lists:seq(1, 3000)].
