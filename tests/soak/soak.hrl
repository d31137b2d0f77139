%% What the soak's modules share.
-compile({nowarn_unused_function, [pick/1, payload/0, next/0, expect/1]}).

-define(PATIENCE, 60000).
-define(LOOPBACK, {127, 0, 0, 1}).

pick(Choices) -> lists:nth(rand:uniform(length(Choices)), Choices).

payload() -> rand:bytes(pick([1, 60, 70, 5000])).

next() -> receive Message -> Message end.

expect(Wanted) ->
    case next() of
        Wanted -> ok;
        Other -> error({expected, Wanted, Other})
    end.
