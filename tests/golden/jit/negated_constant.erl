%% The negation of the least small integer is a big one, also where inlining has made it a constant.
-module(negated_constant).
-export([main/1, negate/1, complement/1]).

-include("../helpers/results.hrl").

main(_) -> fact("results", lists:usort(loop(20000, []))).

loop(0, Results) ->
    Results;
loop(Count, Results) ->
    Least = -1152921504606846976,
    loop(Count - 1, [{negate(Least), negate(Least + 1), complement(Least), complement(Least - 1)} | Results]).

negate(Number) -> -Number.

complement(Number) -> bnot Number.
