%% A timer reaches one of kernel's services by name, even if nothing has used that service yet.
-module(timer_to_service).
-export([main/1]).

main(_) ->
    erlang:send_after(1, rex, {'$gen_call', {self(), answer}, {call, lists, seq, [1, 3], group_leader()}}),
    receive
        {answer, Answer} -> io:format("~p~n", [Answer])
    end.
