%% file:write_file writes a long list of small and large parts in order, and leaves the file alone if one is bad.
-module(write_file_pieces).
-export([main/1]).

-include("../helpers/results.hrl").

main(_) ->
    Large = << <<Number:32>> || Number <- lists:seq(1, 300000) >>,
    <<_:3, Unaligned:1100000/binary, _/bits>> = Large,
    Small = [[Number rem 256, <<Number:64>>] || Number <- lists:seq(1, 200000)],
    Lists = [{"large", [Large, Large]}, {"small", [Small, Small]}, {"mixed", [1, Large, Small, Unaligned, [] | Large]}],
    [fact(Label, {file:write_file("file", List), holds(List)}) || {Label, List} <- Lists],
    ok = file:write_file("file", Large),
    fact("appended", {file:write_file("file", [Large, "x", Large], [append]), holds([Large, Large, "x", Large])}),
    fact("bad", {file:write_file("file", [Large, Large, 256]), holds([Large, Large, "x", Large])}).

holds(List) -> file:read_file("file") =:= {ok, iolist_to_binary(List)}.
