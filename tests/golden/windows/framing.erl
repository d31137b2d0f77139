%% Packets and lines pass through a child's pipes whole, and no byte is translated.
%% only-windows: it is about overlapped pipes; ports/ has the same for Unix
-module(framing).
-export([main/1]).
-include("itself.hrl").

main([]) ->
    Bytes = list_to_binary(["\r\n\n\r" | lists:seq(0, 255)]),
    [show(io_lib:format("packet ~b", [Width]), packets(Width, [<<>>, <<"a">>, <<26, 13, 10>>, Longest]))
     || {Width, Longest} <- [{1, binary_part(Bytes, 0, 255)}, {2, binary:copy(Bytes, 250)},
                             {4, binary:copy(Bytes, 10000)}]],
    Lines = start(["echo"], [{line, 8}]),
    port_command(Lines, "unix\nwindows\r\nlonger than eight\r\nno end"),
    ok = clause_port:close_stdin(Lines),
    [show("line", next(Lines)) || _ <- lists:seq(1, 7)];
main(["echo"]) ->
    echo().

packets(Width, Packets) ->
    Port = start(["echo"], [{packet, Width}]),
    [port_command(Port, Packet) || Packet <- Packets],
    Answers = [next(Port) || _ <- Packets],
    port_close(Port),
    Answers =:= [{data, Packet} || Packet <- Packets].
