%% A library is not loaded without a descriptor, and a dirty NIF is not called without a thread.
-module(dirty).
-export([main/1]).
-nifs([call/0]).

main(_) ->
    Files = descriptors:open_all([]),
    {error, {load_failed, Text}} = erlang:load_nif("./dirty", 0),
    io:format("cause ~p~n", [string:find(Text, "Too many open files") =/= nomatch]),
    lists:foreach(fun file:close/1, Files),
    ok = erlang:load_nif("./dirty", 0),
    io:format("call ~p~n", [try call() catch error:Reason -> Reason end]).

call() -> erlang:nif_error(not_loaded).
