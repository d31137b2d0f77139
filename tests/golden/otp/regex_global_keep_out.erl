%% A global search with \K, where a match consumes text but reports none.
%% otp: 29
-module(regex_global_keep_out).
-export([main/1]).

main(_) ->
    io:format("~w~n", [re:run("c a", "c??\\K", [global])]),
    io:format("~w~n", [re:run("aaaa", "a\\K", [global])]),
    io:format("~s~n", [re:replace("aaaa", "a\\K", "-", [global])]),
    io:format("~s~n", [re:replace("123456", "\\d\\d\\K", ":", [global])]).
