%% Shapes of code whose frames, handlers or match positions the lowering has to follow.
-module(lowered_flow).
-export([main/1, id/1]).

main(_) ->
    show([nested(Step) || Step <- [none, inner, handler, cleanup]]),
    show([shared_exit(Value) || Value <- [1, 2, 3]]),
    show(shrinking(a, b, c, d)),
    Prefix = <<"a long common prefix ">>,
    show([word(<<Prefix/binary, End/binary>>) || End <- [<<"number one">>, <<"number two">>, <<"number six">>, <<>>]]),
    show([skip_character(Text) || Text <- [<<16#E9/utf8, 7>>, <<255, 7>>]]),
    show([wide(Value) || Value <- [(1 bsl 59) - 1, 1 bsl 59, -(1 bsl 59), -(1 bsl 59) - 1, -(1 bsl 64), 1 bsl 100, 0]]),
    show(failing_segment(?MODULE:id(atom))),
    self() ! first,
    self() ! second,
    show([receive third -> third after 0 -> none end, receive Any -> Any after 0 -> none end]).

nested(Step) ->
    Raise = fun(Here) -> Here =:= Step andalso throw(Here) end,
    try
        try Raise(inner), Step =:= handler andalso error(failed) of
            false -> passed
        catch
            error:failed -> Raise(handler)
        after
            Raise(cleanup)
        end
    catch
        throw:Thrown -> {caught, Thrown}
    end.

shared_exit(Value) ->
    try
        case ?MODULE:id(Value) of
            1 -> try ok = ?MODULE:id(Value) catch error:_ -> inner end;
            2 -> ok = ?MODULE:id(Value);
            _ -> fine
        end
    catch
        error:Reason -> {outer, Reason}
    end.

shrinking(A, B, C, D) ->
    First = ?MODULE:id({A, B}),
    Second = ?MODULE:id({First, C}),
    Third = ?MODULE:id({Second, D}),
    [?MODULE:id(Third), A].

word(<<"a long common prefix number one">>) -> one;
word(<<"a long common prefix number two">>) -> two;
word(<<"a long common prefix nu", Rest/binary>>) -> Rest;
word(<<First, _/binary>>) -> First.

skip_character(<<_/utf8, Next>>) -> Next;
skip_character(Other) -> Other.

wide(576460752303423487) -> largest_small;
wide(576460752303423488) -> smallest_big;
wide(-576460752303423488) -> lowest_small;
wide(-576460752303423489) -> highest_negative_big;
wide(-18446744073709551616) -> negative_power;
wide(1267650600228229401496703205376) -> power;
wide(_) -> other.

%% The compiler joins the three constants into one segment.
failing_segment(Value) ->
    try
        <<1, 2, 3, Value>>
    catch
        error:badarg:Stacktrace ->
            [{_, _, _, Details} | _] = Stacktrace,
            maps:get(cause, proplists:get_value(error_info, Details))
    end.

id(Value) -> Value.

show(Term) -> io:format("~p~n", [Term]).
