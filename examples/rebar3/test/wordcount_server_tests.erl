-module(wordcount_server_tests).

-include_lib("eunit/include/eunit.hrl").

most_frequent_first_test() ->
    {ok, Server} = wordcount_server:start_link(),
    lists:foreach(fun wordcount_server:add/1, ["cat", "dog", "dog"]),
    ?assertEqual([{"dog", 2}], wordcount_server:top(1)),
    ok = gen_server:stop(Server).
