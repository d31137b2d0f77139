%% OTP's libraries that are built on ets work unchanged: table files, dets, qlc and digraph.
-module(libraries).
-export([main/1]).
-include_lib("stdlib/include/qlc.hrl").

-include("../helpers/results.hrl").

main(_) ->
    Table = ets:new(squares, [ordered_set, public, {keypos, 2}, {write_concurrency, true}]),
    ets:insert(Table, [{square, N, N * N} || N <- lists:seq(1, 500)]),
    ok = ets:tab2file(Table, "table", [{extended_info, [md5sum, object_count]}]),
    {ok, Loaded} = ets:file2tab("table", [{verify, true}]),
    fact("from a file", {ets:tab2list(Loaded) =:= ets:tab2list(Table), ets:info(Loaded, write_concurrency)}),
    {ok, Disk} = dets:open_file(disk, [{keypos, 2}]),
    ets:to_dets(Table, Disk),
    fact("dets", lists:sort(dets:select(Disk, [{{'_', '$1', '$2'}, [{'<', '$2', 10}], ['$1']}]))),
    Copy = ets:new(copy, [{keypos, 2}]),
    ets:from_dets(Copy, Disk),
    ok = dets:close(Disk),
    fact("qlc", qlc:e(qlc:q([{A, B} || {_, A, Square} <- ets:table(Table), {_, B, _} <- ets:table(Copy), A < 4,
                                       B =:= Square]))),
    Graph = digraph:new([acyclic]),
    [digraph:add_vertex(Graph, Vertex) || Vertex <- [a, b, c]],
    [digraph:add_edge(Graph, From, To) || {From, To} <- [{b, c}, {a, b}, {c, a}]],
    fact("digraph", digraph_utils:topsort(Graph)),
    {Count, Bytes} = {erlang:system_info(ets_count), erlang:memory(ets)},
    ets:insert(ets:new(counted, []), {key, lists:seq(1, 100000)}),
    fact("figures", {erlang:system_info(ets_count) - Count, erlang:memory(ets) > Bytes + 1000000}).
