%% The functions that zlib keeps for older releases do not stop Dialyzer from compiling a newer release's zlib.
%% otp: 27
-module(removed_functions).
-export([main/1]).

main(_) ->
    Removed = [{crc32, Arity, "use erlang:crc32 instead"} || Arity <- [1, 2, 3]],
    io:format("~p~n", [erl_lint:module([{attribute, 1, module, zlib}, {attribute, 2, removed, Removed}])]).
