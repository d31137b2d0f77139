%% Printing a value, over several lines if it is long.
-compile({nowarn_unused_function, [show/2, attempt/1]}).

show(Label, Value) ->
    io:format("~s: ~p~n", [Label, Value]).

attempt(Fun) ->
    try Fun() catch Class:Reason -> {Class, Reason} end.
