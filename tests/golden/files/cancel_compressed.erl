%% Killing a process that is blocked on a compressed file ends the layers that serve it, in an open or in a read.
%% clause-only: OTP cannot cancel a file call
%% no-windows: it needs FIFOs
-module(cancel_compressed).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    "" = os:cmd("mkfifo fifo"),
    show("left after opens", cancel()),
    %% Holding both ends lets an open return, so that it is the read that blocks.
    {ok, Fifo} = file:open("fifo", [read, write, raw]),
    show("left after reads", cancel()),
    ok = file:write(Fifo, "not stolen"),
    show("later data", file:read(Fifo, 10)).

cancel() ->
    Before = processes(),
    Victims = [spawn(fun() -> read(Modes) end) || Modes <- [[], [raw], [raw, binary]]],
    await_rest(Before, []),
    [exit(Pid, kill) || Pid <- Victims],
    survivors(Before, 500).

%% OTP's layer never ends if its opener is killed between starting it and calling it. So all must have come to rest.
await_rest(Before, Earlier) ->
    timer:sleep(100),
    Now = [process_info(Pid, [status, reductions]) || Pid <- processes() -- Before],
    IsBusy = lists:any(fun([{status, Status}, _]) -> Status =/= waiting; (undefined) -> true end, Now),
    (IsBusy orelse Now =/= Earlier) andalso await_rest(Before, Now).

read(Modes) ->
    {ok, File} = file:open("fifo", [read, compressed | Modes]),
    file:read(File, 1).

survivors(Before, Tries) ->
    case [Pid || Pid <- processes() -- Before, process_info(Pid, registered_name) =:= []] of
        Left when Left =:= []; Tries =:= 0 ->
            length(Left);
        _ ->
            timer:sleep(10),
            survivors(Before, Tries - 1)
    end.
