%% file:sendfile sends a range of a file as it is, in order with other output, and leaves the position alone.
-module(sendfile).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    {ok, Listener} = gen_tcp:listen(0, [binary, {active, false}, {ip, loopback}]),
    {ok, Port} = inet:port(Listener),
    {ok, Sender} = gen_tcp:connect({127, 0, 0, 1}, Port, [{active, false}, {packet, 1}]),
    {ok, Receiver} = gen_tcp:accept(Listener),
    ok = file:write_file("data", "0123456789"),
    ok = gen_tcp:send(Sender, "<"),
    show("whole", file:sendfile("data", Sender)),
    ok = gen_tcp:send(Sender, ">"),
    show("only packets have headers", gen_tcp:recv(Receiver, 14)),
    {ok, File} = file:open("data", [read, raw]),
    show("ranges", [file:sendfile(File, Sender, At, Size, []) || {At, Size} <- [{2, 3}, {8, 0}, {9, 50}, {50, 0}]]),
    show("received", gen_tcp:recv(Receiver, 6)),
    show("position", file:position(File, cur)),
    show("missing", file:sendfile("missing", Sender)),
    Large = binary:copy(<<"abcdefg">>, 200000),
    ok = file:write_file("large", Large),
    Main = self(),
    spawn_link(fun() -> Main ! {large, gen_tcp:recv(Receiver, byte_size(Large))} end),
    show("large", file:sendfile("large", Sender)),
    show("intact", receive {large, Result} -> Result =:= {ok, Large} end).
