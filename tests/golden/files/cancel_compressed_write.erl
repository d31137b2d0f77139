%% A write to a compressed pipe that is blocked when its owner ends is cancelled. Otherwise the stream is finished.
%% clause-only: OTP cannot cancel a file call
%% no-windows: it needs FIFOs
-module(cancel_compressed_write).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    [show("left after a blocked write", blocked(Modes)) || Modes <- [[], [raw], [raw, binary]]],
    [show("after an idle owner is killed", finished(Modes)) || Modes <- [[], [raw]]].

blocked(Modes) ->
    {Reader, Writer} = connect(Modes, fun(File) -> file:write(File, rand:bytes(300000)) end),
    {ok, _} = file:read(Reader, 1),
    Layers = [monitor(process, Pid) || Pid <- descendants(Writer)],
    exit(Writer, kill),
    [receive {'DOWN', Layer, _, _, _} -> ok end || Layer <- Layers],
    ok = file:close(Reader),
    descendants(Writer).

finished(Modes) ->
    {Reader, _} = connect(Modes, fun(File) -> ok = file:write(File, "all of it"), exit(self(), kill) end),
    {ok, Compressed} = file:read(Reader, 1000),
    ok = file:close(Reader),
    zlib:gunzip(Compressed).

connect(Modes, Write) ->
    "" = os:cmd("rm -f fifo; mkfifo fifo"),
    Writer = spawn(fun() ->
        group_leader(self(), self()),
        {ok, File} = file:open("fifo", [write, compressed | Modes]),
        Write(File)
    end),
    {ok, Reader} = file:open("fifo", [read, raw, binary]),
    {Reader, Writer}.

%% They inherit its group leader.
descendants(Writer) ->
    [Pid || Pid <- processes(), process_info(Pid, [group_leader, registered_name]) =:=
                                    [{group_leader, Writer}, {registered_name, []}]].
