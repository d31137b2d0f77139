%% A call whose module or function is no atom fails in apply/3, and shows its caller even in tail position.
-module(bad_remote_calls).
-export([main/1, last/2, not_last/2, applied/2]).

main(_) ->
    [
        show(Caller, Module, Function)
     || Caller <- [last, not_last, applied], {Module, Function} <- [{1, reverse}, {lists, "reverse"}]
    ],
    ok.

show(Caller, Module, Function) ->
    try
        ?MODULE:Caller(Module, Function)
    catch
        error:Reason:Stack ->
            io:format("~p ~0p~n", [Reason, [{M, F, A} || {M, F, A, _} <- lists:sublist(Stack, 3)]])
    end.

last(Module, Function) -> Module:Function([]).

not_last(Module, Function) -> {Module:Function([])}.

applied(Module, Function) -> apply(Module, Function, lists:seq(1, 2)).
