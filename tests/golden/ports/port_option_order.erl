%% Of several framing options to open_port/2, which are accepted, and which one counts.
-module(port_option_order).
-export([main/1]).

main(_) ->
    [io:format("~w: ~p~n", [Options, first_message(Options)])
     || Options <- [[line], [stream, line], [stream, {line, 10}], [{line, 10}, stream], [{packet, 1}, stream]]].

first_message(Options) ->
    try open_port({spawn, "echo hi"}, Options) of
        Port -> receive {Port, Message} -> Message end
    catch error:Why -> Why
    end.
