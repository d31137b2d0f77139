%% Printing what a fun gives or raises.
-compile({nowarn_unused_function, [show/2, fact/2, attempt/1, id/1, sorted/1]}).

%% Prints the value of an expression, or the exception that it raises.
show(Label, Fun) ->
    Result =
        try
            Fun()
        catch
            Class:Reason -> {raised, Class, Reason}
        end,
    io:format("~s: ~0p~n", [Label, Result]).

fact(Label, Value) -> io:format("~s: ~0p~n", [Label, Value]).

attempt(Fun) ->
    try
        Fun()
    catch
        error:Reason -> Reason
    end.

id(X) -> X.

sorted(Map) -> lists:sort(maps:to_list(Map)).
