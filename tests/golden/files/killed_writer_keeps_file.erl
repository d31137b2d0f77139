%% A process that is killed during file:write_file/2 leaves the old contents or the new, never an empty or cut file.
-module(killed_writer_keeps_file).
-export([main/1]).

main(_) ->
    Name = "killed_writer.tmp",
    Contents = binary:copy(<<"state ">>, 100),
    Damaged = [Round || Round <- lists:seq(1, 40), not survives(Name, Contents)],
    ok = file:delete(Name),
    io:format("file left damaged: ~w~n", [Damaged =/= []]).

survives(Name, Contents) ->
    ok = file:write_file(Name, Contents),
    {Writer, Monitor} = spawn_monitor(fun Save() -> ok = file:write_file(Name, Contents), Save() end),
    timer:sleep(2),
    exit(Writer, kill),
    receive {'DOWN', Monitor, process, _, _} -> ok end,
    timer:sleep(10),
    file:read_file(Name) =:= {ok, Contents}.
