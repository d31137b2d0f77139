%% A copy from one name to another takes the bytes as they are; one from an open file does not.
-module(copy_modes).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    Packed = zlib:gzip("text"),
    ok = file:write_file("a.gz", Packed),
    ?SHOW("names", {file:copy({"a.gz", [compressed]}, "b") =:= {ok, byte_size(Packed)}, holds("b", Packed)}),
    {ok, Open} = file:open("a.gz", [read, compressed]),
    ?SHOW("open", {file:copy(Open, "c"), file:read_file("c")}),
    ?SHOW("negative mode", file:change_mode("c", -1)),
    {ok, Old} = file:open("c", {binary, read}),
    ?SHOW("old form of mode", file:read(Old, 9)),
    ?SHOW("old form of error", lists:flatten(file:format_error({1, file, {a, b}}))).

holds(Name, Bytes) -> file:read_file(Name) =:= {ok, Bytes}.
