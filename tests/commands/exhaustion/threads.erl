%% Without more threads, one scheduler does all the work and ports are refused. The blocking pool has small stacks.
-module(threads).
-export([main/1]).

main(_) ->
    Workers = [spawn_monitor(fun() -> lists:sum(lists:seq(1, 50000)) end) || _ <- lists:seq(1, 50)],
    io:format("workers ~p~n", [length([receive {'DOWN', Monitor, _, _, normal} -> ok end || {_, Monitor} <- Workers])]),
    io:format("child ~p~n", [try open_port({spawn_executable, "/bin/cat"}, []) catch error:Reason -> Reason end]),
    io:format("key ~p~n", [element(1, public_key:generate_key({rsa, 2048, 65537}))]),
    {ok, _} = application:ensure_all_started(ssl),
    io:format("tls ~p~n", [ssl:listen(0, [{ip, {127, 0, 0, 1}}])]),
    io:format("file ~p~n", [file:write_file("written", "text")]).
