%% file:write_file/3 encodes and compresses as an open file would.
-module(write_file_modes).
-export([main/1]).

main(_) ->
    [io:format("~w: ~w~n", [Modes, write(Modes)])
     || Modes <- [[], [append], [read], [exclusive], [sync], [{encoding, utf8}], [append, {encoding, utf16}],
                  [{encoding, {utf32, little}}], [{encoding, unknown}], [{delayed_write, 100, 100000}]]],
    ok = file:write_file("file", "packed", [compressed]),
    {ok, Packed} = file:read_file("file"),
    io:format("~p~n", [zlib:gunzip(Packed)]),
    io:format("~p~n", [[file:write_file(".", "x", [append]), file:write_file("file", [256], [append])]]).

write(Modes) ->
    ok = file:write_file("file", "before"),
    {file:write_file("file", [$a, 233], Modes), file:read_file("file")}.
