%% Large binaries that pass through a process with a large heap are freed without a full collection, and those that it
%% keeps stay whole.
%% clause-only: OTP sizes its generations by other rules
%% no-gc-stress: counts collections
-module(passing_binaries).
-export([main/1]).

main(_) ->
    put(state, [{N, [N]} || N <- lists:seq(1, 200000)]),
    Table = ets:new(binaries, []),
    ets:insert(Table, [{N, binary:copy(<<N>>, 3000000)} || N <- lists:seq(0, 7)]),
    check("looked up", fun(N) -> binary:last(ets:lookup_element(Table, N rem 8, 2)) end),
    check("made", fun(N) -> binary:last(binary:copy(<<N>>, 2000000)) end),
    Kept = lists:foldl(fun keep_some/2, [], lists:seq(1, 300)),
    io:format("kept whole: ~w~n", [lists:all(fun({N, [Part]}) -> Part =:= binary:copy(<<N>>, 500000) end, Kept)]).

check(Name, Use) ->
    garbage_collect(),
    Before = erlang:memory(binary),
    Readings = [begin Use(N), {minor_collections(), erlang:memory(binary)} end || N <- lists:seq(1, 200)],
    {Counts, Bytes} = lists:unzip(Readings),
    io:format("~s: no full collection ~w, freed ~w~n",
              [Name, Counts =:= lists:sort(Counts), lists:max(Bytes) - Before < 20000000]).

minor_collections() ->
    {garbage_collection, Figures} = process_info(self(), garbage_collection),
    proplists:get_value(minor_gcs, Figures).

%% Some live for good, and the others for one more round.
keep_some(N, Kept) ->
    <<_, Part/binary>> = binary:copy(<<N>>, 500001),
    [{N, [Part]} | [Entry || {Earlier, _} = Entry <- Kept, Earlier rem 16 =:= 0 orelse Earlier =:= N - 1]].
