%% dets, epp, disk_log and zip work over the module file.
-module(libraries_over_files).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    {ok, table} = dets:open_file(table, [{file, "table.dets"}]),
    ok = dets:insert(table, [{N, N * N} || N <- lists:seq(1, 500)]),
    ok = dets:close(table),
    {ok, table} = dets:open_file(table, [{file, "table.dets"}]),
    show("dets", {dets:lookup(table, 17), dets:info(table, size), dets:close(table)}),

    ok = file:write_file("m.erl", "-module(m).\n-include_lib(\"kernel/include/file.hrl\").\nf() -> ?MODULE.\n"),
    {ok, Forms} = epp:parse_file("m.erl", []),
    show("epp", [Name || {attribute, _, record, {Name, _}} <- Forms]
                ++ [Form || {function, _, _, _, _} = Form <- Forms]),

    {ok, log} = disk_log:open([{name, log}, {file, "events.log"}]),
    ok = disk_log:log_terms(log, [one, {two}]),
    show("disk_log", {element(2, disk_log:chunk(log, start)), disk_log:close(log)}),

    Text = binary:copy(<<"zipped ">>, 1000),
    {ok, _} = zip:create("a.zip", [{"inner", Text}]),
    show("zip", zip:extract("a.zip", [memory]) =:= {ok, [{"inner", Text}]}).
