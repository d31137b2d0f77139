%% stdlib/kernel/prim_eval.erl: a receive whose patterns are a fun, for erl_eval.
-module(prim_eval).

-export(['receive'/2, peek/1, skip/0, remove/0]).

%% Takes the first message for which the fun gives anything but `nomatch`, and gives that result.
-spec 'receive'(fun((term()) -> nomatch | Result), timeout()) -> Result | timeout.
'receive'(Match, Timeout) ->
    case ?MODULE:peek(Timeout) of
        timeout ->
            timeout;
        {Message} ->
            case Match(Message) of
                nomatch ->
                    ?MODULE:skip(),
                    'receive'(Match, Timeout);
                Result ->
                    ?MODULE:remove(),
                    Result
            end
    end.

%%% Builtins

%% Waits for a message that this receive has not seen.
-spec peek(timeout()) -> {term()} | timeout.
peek(_Timeout) -> erlang:nif_error(undefined).

-spec skip() -> ok.
skip() -> erlang:nif_error(undefined).

-spec remove() -> ok.
remove() -> erlang:nif_error(undefined).
