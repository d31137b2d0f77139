%% A receive in evaluated code picks its message, leaves the others in order, waits and times out.
-module(evaluated_receive).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    [self() ! Message || Message <- [a, {n, 1}, b, {n, 5}]],
    ?SHOW("with a guard", evaluate("receive {n, N} when N > 2 -> N end.")),
    erlang:send_after(10, self(), late),
    ?SHOW("waits", evaluate("receive late -> woken end.")),
    ?SHOW("times out", [evaluate("receive never -> no after " ++ Time ++ " -> late end.") || Time <- ["0", "10"]]),
    ?SHOW("bad timeout", evaluate("receive never -> no after soon -> late end.")),
    ?SHOW("left", process_info(self(), messages)).

evaluate(Text) ->
    {ok, Tokens, _} = erl_scan:string(Text),
    {ok, Expressions} = erl_parse:parse_exprs(Tokens),
    element(2, erl_eval:exprs(Expressions, [])).
