%% A port opened with {active, 0} says that it is passive at once, though its child writes nothing.
%% clause-only: OTP's ports have no active mode
-module(opened_passive).
-export([main/1]).

main(_) ->
    Port = open_port({spawn, "cat"}, [{active, 0}]),
    io:format("~p~n", [receive {Port, News} -> News end]).
