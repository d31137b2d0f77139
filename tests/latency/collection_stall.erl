%% How late tickers of 1 ms run while one process collects a heap of 500 MB, again and again.
%% The argument is the number of collections.
-module(collection_stall).
-export([main/1]).

-define(BYTES_PER_ELEMENT, 80).

main([]) ->
    main(["10"]);
main([Count]) ->
    put(live, build(500000000 div ?BYTES_PER_ELEMENT, [])),
    Tickers = [spawn_link(fun() -> tick(now_us(), 0) end) || _ <- lists:seq(1, 8)],
    Times = [begin timer:sleep(30), element(1, timer:tc(fun erlang:garbage_collect/0)) end
             || _ <- lists:seq(1, list_to_integer(Count))],
    Lateness = [begin Ticker ! {stop, self()}, receive {worst, Worst} -> Worst end end || Ticker <- Tickers],
    io:format("shortest_collection_us ~w~nworst_us ~w~n", [lists:min(Times), lists:max(Lateness)]).

build(0, List) -> List;
build(N, List) -> build(N - 1, [{N, [N, N], N} | List]).

tick(Last, Worst) ->
    receive
        {stop, From} -> From ! {worst, max(Worst, now_us() - Last - 1000)}
    after 1 ->
        Now = now_us(),
        tick(Now, max(Worst, Now - Last - 1000))
    end.

now_us() -> erlang:monotonic_time(microsecond).
