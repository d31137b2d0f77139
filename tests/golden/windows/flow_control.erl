%% A child that does not read makes its port busy, and one whose output is not taken is held up.
%% only-windows: it is about overlapped pipes; ports/ has the same for Unix
-module(flow_control).
-export([main/1]).
-include("itself.hrl").

-define(MEGABYTE, (1 bsl 20)).

main([]) ->
    busy_port(),
    bounded_input(),
    show("a child that has gone", broken_pipe());
main(["count_later"]) ->
    await(fun() -> filelib:is_file("go") end),
    io:format("~b", [count(open_port({fd, 0, 1}, [in, binary, eof]), 0)]);
main(["flood"]) ->
    Port = open_port({fd, 0, 1}, [out]),
    [port_command(Port, binary:copy(<<"x">>, ?MEGABYTE)) || _ <- lists:seq(1, 8)],
    ok = file:write_file("flooded", "");
main(["leave"]) ->
    ok.

busy_port() ->
    Port = start(["count_later"], []),
    port_command(Port, binary:copy(<<"x">>, ?MEGABYTE)),
    show("refused while busy", port_command(Port, "x", [nosuspend])),
    {Sender, Monitor} = spawn_monitor(fun() -> port_command(Port, "12345") end),
    await(fun() -> process_info(Sender, status) =:= {status, suspended} end),
    show("most is still queued", element(2, erlang:port_info(Port, queue_size)) > ?MEGABYTE div 2),
    ok = file:write_file("go", ""),
    receive {'DOWN', Monitor, _, _, Reason} -> show("the sender goes on", Reason) end,
    ok = clause_port:close_stdin(Port),
    show("the child got each byte once", collect(Port)).

bounded_input() ->
    Port = start(["flood"], [{active, false}, eof]),
    Read = fun() -> element(2, erlang:port_info(Port, input)) end,
    await(fun() -> Read() > 0 end),
    timer:sleep(200),
    show("reading has stopped", Read() =< ?MEGABYTE div 4),
    show("the child is held up", not filelib:is_file("flooded")),
    ok = clause_port:setopts(Port, [{active, true}]),
    show("all arrives when it is asked for", count(Port, 0) div ?MEGABYTE).

broken_pipe() ->
    process_flag(trap_exit, true),
    Port = open_port({spawn_executable, vm()}, [{args, [program(), "leave"]}, out]),
    port_command(Port, binary:copy(<<"x">>, ?MEGABYTE)),
    receive {'EXIT', Port, Reason} -> Reason end.

count(Port, Bytes) ->
    case next(Port) of
        {data, Data} -> count(Port, Bytes + byte_size(Data));
        {exit_status, 0} -> count(Port, Bytes);
        eof -> Bytes
    end.

await(Condition) -> Condition() orelse begin timer:sleep(5), await(Condition) end.
