%% stdlib/script/clause_eval.erl: the main module of `clause-vm -e EXPRESSIONS [ARGUMENT...]`.
-module(clause_eval).

-export([main/1, parse/1]).

-define(ERROR_STATUS, 127).

%% The value is printed unless it is `ok`, which is what expressions that print for themselves give.
-spec main([string()]) -> ok.
main([Text | Arguments]) when is_list(Text) ->
    Bindings = erl_eval:add_binding('Args', Arguments, erl_eval:new_bindings()),
    case evaluate(element(2, checked(parse(Text))), Bindings) of
        ok -> ok;
        Value -> io:format("~tp~n", [Value])
    end;
main([{_, Decoded, _} | _]) ->
    fail({1, length(Decoded) + 1}, "the text is not UTF-8").

%% The final full stop is optional.
-spec parse(string()) -> {ok, [erl_parse:abstract_expr()]} | {error, erl_parse:error_info()}.
parse(Text) ->
    case erl_scan:string(Text, {1, 1}) of
        {ok, Tokens, End} ->
            Dot = [{dot, erl_anno:new(End)} || Tokens =:= [] orelse element(1, lists:last(Tokens)) =/= dot],
            erl_parse:parse_exprs(Tokens ++ Dot);
        {error, Error, _End} ->
            {error, Error}
    end.

%% The evaluator's own frames say nothing to the user.
evaluate(Expressions, Bindings) ->
    case erl_lint:exprs(Expressions, erl_eval:bindings(Bindings)) of
        {error, [{_, [First | _]} | _], _} -> checked({error, First});
        {ok, _} -> ok
    end,
    try erl_eval:exprs(Expressions, Bindings) of
        {value, Value, _} -> Value
    catch
        Class:Reason:Stacktrace ->
            Frames = [Frame || Frame <- Stacktrace, not lists:member(element(1, Frame), [erl_eval, ?MODULE])],
            erlang:raise(Class, Reason, Frames)
    end.

checked({error, {Location, Module, What}}) -> fail(Location, Module:format_error(What));
checked(Result) -> Result.

-spec fail(erl_anno:location(), io_lib:chars()) -> no_return().
fail({Line, Column}, Message) ->
    io:format(standard_error, "-e:~w:~w: ~ts~n", [Line, Column, Message]),
    halt(?ERROR_STATUS);
fail(Line, Message) ->
    fail({Line, 1}, Message).
