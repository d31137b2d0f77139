%% The mode `compressed` writes gzip, and reads gzip or plain files.
-module(compressed_files).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    Text = iolist_to_binary([[integer_to_list(N), $\n] || N <- lists:seq(1, 20000)]),
    show("write", file:write_file("a.gz", Text, [compressed])),
    {ok, Packed} = file:read_file("a.gz"),
    show("is gzip", zlib:gunzip(Packed) =:= Text),
    ok = file:write_file("plain", Text),
    [read(Name, Modes) || Name <- ["a.gz", "plain"], Modes <- [[], [raw], [raw, binary]]],
    show("both directions", file:open("a.gz", [read, write, compressed])),
    show("missing", file:open("none.gz", [read, compressed])),
    ok = erl_tar:create("a.tgz", [{"inner", Text}], [compressed]),
    show("tar", erl_tar:extract("a.tgz", [compressed, memory]) =:= {ok, [{"inner", Text}]}).

read(Name, Modes) ->
    {ok, File} = file:open(Name, [read, compressed | Modes]),
    show(Name, [file:read_line(File), file:read(File, 4), file:position(File, 100000), file:read(File, 6),
                file:position(File, 2), file:read_line(File), file:close(File)]).
