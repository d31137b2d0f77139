%% file:allocate/3 lengthens a file with zeros, and never shortens it.
-module(allocate_extends).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    {ok, File} = file:open("data", [write, raw]),
    ok = file:write(File, "abc"),
    show("within", {file:allocate(File, 0, 2), file:read_file("data")}),
    show("beyond", {file:allocate(File, 2, 3), file:read_file("data")}),
    show("position", file:position(File, cur)).
