%% How late a 1 ms timer fires while other processes spin, sort, collect garbage and run large builtins.
%% The argument is the number of timers.
-module(timer_lateness).
-export([main/1]).

main([]) ->
    main(["3000"]);
main([Count]) ->
    Rivals = [spawn(fun() -> repeat(Prepare()) end) || Prepare <- [fun spin/0, fun sort/0, fun collect/0, fun convert/0]],
    timer:sleep(500),
    Lateness = lists:sort([lateness() || _ <- lists:seq(1, list_to_integer(Count))]),
    [exit(Rival, kill) || Rival <- Rivals],
    [io:format("~s_us ~w~n", [Name, lists:nth(ceil(length(Lateness) * Share), Lateness)])
     || {Name, Share} <- [{median, 0.5}, {p99, 0.99}, {worst, 1}]].

lateness() ->
    Start = erlang:monotonic_time(microsecond),
    receive after 1 -> erlang:monotonic_time(microsecond) - Start - 1000 end.

repeat(Work) ->
    Work(),
    repeat(Work).

spin() ->
    fun() -> ok end.

sort() ->
    List = [erlang:phash2(N) || N <- lists:seq(1, 200000)],
    fun() -> lists:sort(List) end.

collect() ->
    put(live, [{N, integer_to_list(N)} || N <- lists:seq(1, 50000)]),
    fun erlang:garbage_collect/0.

convert() ->
    Term = [{N, <<N:64>>} || N <- lists:seq(1, 100000)],
    Text = binary:copy(<<"the quick brown fox ">>, 200000),
    fun() ->
            Term = binary_to_term(term_to_binary(Term)),
            {erlang:phash2(Term), erlang:md5(Text), binary:matches(Text, <<"fox">>), iolist_size(binary_to_list(Text))}
    end.
