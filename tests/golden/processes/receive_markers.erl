%% A receive on a fresh reference finds its message however many references are waiting and whatever is removed.
%% no-gc-stress: each collection would scan a queue of 50,000 messages
-module(receive_markers).
-export([main/1]).

-include("../helpers/processes.hrl").

main(_) ->
    [self() ! {old, N} || N <- lists:seq(1, 50000)],
    fact("calls past a long queue", lists:sum([call(N) || N <- lists:seq(1, 50000)])),
    fact("nested deeper than there are markers", nested(20)),
    fact("the message before the marker goes", after_removal()),
    garbage_collect(),
    fact("old messages are intact", flush() =:= [{old, N} || N <- lists:seq(1, 50000)]).

call(N) ->
    Reference = make_ref(),
    self() ! {Reference, N},
    receive
        {Reference, Answer} -> Answer
    end.

nested(0) ->
    [];
nested(Depth) ->
    Reference = make_ref(),
    self() ! {Reference, Depth},
    Inner = nested(Depth - 1),
    receive
        {Reference, Answer} -> [Answer | Inner]
    end.

after_removal() ->
    self() ! last,
    Reference = make_ref(),
    receive
        last -> self() ! {Reference, found}
    end,
    receive
        {Reference, Answer} -> Answer
    after 0 -> lost
    end.

fact(Label, Value) -> io:format("~s: ~w~n", [Label, Value]).
