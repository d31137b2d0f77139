%% Printing a value on one line.
-compile({nowarn_unused_function, [show/2]}).

show(Label, Value) -> io:format("~s: ~0p~n", [Label, Value]).
