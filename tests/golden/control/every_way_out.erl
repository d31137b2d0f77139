%% However the VM ends, a write that has begun is finished, and what files hold back and what was printed gets out.
%% clause-only: OTP drops delayed writes at the end, and cuts a write_file/2 short
-module(every_way_out).
-export([main/1]).

main([Way]) ->
    {ok, Held} = file:open("held", [write, raw, {delayed_write, 1000, 600000}]),
    ok = file:write(Held, "held"),
    put(file, Held),
    {_, Monitor} = spawn_monitor(fun hold_and_be_killed/0),
    receive {'DOWN', Monitor, _, _, killed} -> ok end,
    Bytes = binary:copy(<<"x">>, 2000000),
    ok = file:write_file("whole", Bytes),
    spawn(fun Loop() -> ok = file:write_file("whole", Bytes), Loop() end),
    timer:sleep(2),
    io:format("printed~n"),
    leave(Way).

hold_and_be_killed() ->
    {ok, File} = file:open("orphan", [write, raw, {delayed_write, 1000, 600000}]),
    ok = file:write(File, "orphan"),
    put(file, File),
    exit(self(), kill).

leave("return") -> ok;
leave("unflushed") -> halt(3, [{flush, false}]);
leave("stop") -> init:stop(4), timer:sleep(infinity);
leave("message") -> halt("a message");
leave("closed_output") -> flood(standard_io);
leave("closed_error") -> flood(standard_error);
leave(Signal) -> os:cmd("kill -" ++ Signal ++ " " ++ os:getpid()), timer:sleep(infinity).

flood(Device) ->
    io:format(Device, "printed~n", []),
    flood(Device).
