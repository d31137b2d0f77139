%% A priority message that arrives in the middle of a receive is not skipped, and is not taken in place of another.
%% otp: 28
-module(priority_arrival).
-export([main/1]).

main(_) ->
    Alias = alias([priority]),
    [self() ! {ordinary, N} || N <- lists:seq(1, 3)],
    Reference = make_ref(),
    spawn(fun() -> erlang:send(Alias, {Reference, urgent}, [priority]) end),
    receive
        {Reference, Word} -> io:format("behind the cursor and a marker: ~w~n", [Word])
    end,
    io:format("taken by an interpreted receive: ~w~n", [interpreted(Alias)]).

%% erl_eval tries each message with a fun, and so can be preempted between seeing a message and removing it.
interpreted(Alias) ->
    {ok, Tokens, _} = erl_scan:string("receive {ordinary, N} when N > 3 -> N end."),
    {ok, [Receive]} = erl_parse:parse_exprs(Tokens),
    Numbers = lists:seq(4, 2000),
    [self() ! {ordinary, N} || N <- Numbers],
    Parent = self(),
    spawn(fun() ->
        [erlang:send(Alias, erlang:yield(), [priority]) || _ <- lists:seq(1, 30)],
        Parent ! sent
    end),
    Taken = [element(2, erl_eval:expr(Receive, [])) || _ <- Numbers],
    receive
        sent -> {Taken =:= Numbers, process_info(self(), message_queue_len)}
    end.
