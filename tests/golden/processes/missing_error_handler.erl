%% With an error handler that does not exist, a call of a missing function raises undef for that function.
-module(missing_error_handler).
-export([main/1]).

main(_) ->
    Outcomes = [with_handler(Handler, Module) || Handler <- [no_such_handler, lists], Module <- [no_such_module, lists]],
    [io:format("~w~n", [Outcome]) || Outcome <- Outcomes].

with_handler(Handler, Module) ->
    Usual = process_flag(error_handler, Handler),
    try
        Module:absent(42)
    catch
        error:Reason:Stack -> {Reason, erlang:delete_element(4, hd(Stack))}
    after
        process_flag(error_handler, Usual)
    end.
