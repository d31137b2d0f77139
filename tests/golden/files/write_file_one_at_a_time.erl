%% Calls of file:write_file/2 and file:read_file/1 from different processes do not overlap.
-module(write_file_one_at_a_time).
-export([main/1]).

main(_) ->
    Name = "one_at_a_time.tmp",
    Versions = [binary:copy(<<"a">>, 300000), binary:copy(<<"b">>, 100000)],
    ok = file:write_file(Name, hd(Versions)),
    {During, After} = lists:unzip([race(Name, Versions) || _ <- lists:seq(1, 300)]),
    ok = file:delete(Name),
    io:format("a reader saw half a write: ~w~n", [lists:member(false, During)]),
    io:format("two writes were mixed: ~w~n", [lists:member(false, After)]).

race(Name, Versions) ->
    Monitors = [element(2, spawn_monitor(fun() -> ok = file:write_file(Name, Bytes) end)) || Bytes <- Versions],
    During = is_whole(Name, Versions),
    _ = [receive {'DOWN', Monitor, process, _, normal} -> ok end || Monitor <- Monitors],
    {During, is_whole(Name, Versions)}.

is_whole(Name, Versions) ->
    {ok, Bytes} = file:read_file(Name),
    lists:member(Bytes, Versions).
