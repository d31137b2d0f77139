%% Closing a port cancels its blocked read of standard input, which then takes nothing. Nor does it delay the end.
%% only-windows: only there does such a read need a thread of its own
-module(cancelled_read).
-export([main/1]).
-include("itself.hrl").

main([]) ->
    Port = start(["child"], [{line, 80}]),
    show("child", next(Port)),
    port_command(Port, "for the second port"),
    show("child", next(Port)),
    show("it ends with a read under way", next(Port));
main(["child"]) ->
    First = open_port({fd, 0, 1}, [in]),
    timer:sleep(100),
    port_close(First),
    timer:sleep(100),
    io:format("closed~n"),
    %% A read that was still blocked would have the bytes by now.
    timer:sleep(200),
    {data, Data} = next(open_port({fd, 0, 1}, [in])),
    io:format("~s~n", [Data]),
    timer:sleep(50).
