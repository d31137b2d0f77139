%% Messages are copied in different ways by their size. Each must arrive whole, also if it waits in the mailbox through
%% collections, and one that is never read must not keep its binaries.
-module(message_sizes).
-export([main/1]).

main(_) ->
    Lengths = [0, 1, 7, 198, 199, 200, 201, 3000, 32765, 32766, 32767, 32768, 40000],
    Echo = spawn_link(fun echo/0),
    Lists = [lists:seq(1, Length) || Length <- Lengths],
    io:format("lists: ~w~n", [round_trip(Echo, Lists)]),
    io:format("wide: ~w~n", [round_trip(Echo, [list_to_tuple([{N} || N <- List]) || List <- Lists])]),
    io:format("deep: ~w~n", [round_trip(Echo, [lists:foldl(fun(N, Inner) -> [Inner, {N}] end, [], lists:seq(1, Depth))
                                               || Depth <- [10, 300, 20000]])]),
    io:format("mixed: ~w~n", [round_trip(Echo, [mixed(Count) || Count <- [1, 5, 20, 2000]])]),
    io:format("unread binaries are freed: ~w~n", [unread()]).

mixed(Count) ->
    Shared = binary:copy(<<"0123456789">>, 20),
    [{N / 3.0e100, N bsl 70, <<N:13>>, Shared, binary:part(Shared, 3, 100), #{N => self()}, fun() -> N end, make_ref()}
     || N <- lists:seq(1, Count)].

%% The answers are taken last first, so the others are passed over, and wait.
round_trip(Echo, Terms) ->
    Numbered = lists:zip(lists:seq(1, length(Terms)), Terms),
    [Echo ! {self(), Number, Term} || {Number, Term} <- Numbered],
    lists:all(fun({Number, Term}) ->
                      receive {Number, Copy} -> garbage_collect(self(), [{type, minor}]), Copy =:= Term end
              end, lists:reverse(Numbered)).

echo() ->
    receive {From, Number, Term} -> From ! {Number, Term} end,
    echo().

unread() ->
    Before = erlang:memory(binary),
    {Sleeper, Monitor} = spawn_monitor(fun() -> timer:sleep(infinity) end),
    send_binaries(Sleeper),
    exit(Sleeper, kill),
    receive {'DOWN', Monitor, _, _, _} -> ok end,
    garbage_collect(),
    is_freed(Before + 1000000, 500).

send_binaries(To) ->
    [To ! {binary:copy(<<1>>, 3000000), lists:seq(1, Length)} || Length <- [1, 1000, 40000]],
    ok.

is_freed(_, 0) -> false;
is_freed(Most, Tries) -> erlang:memory(binary) < Most orelse begin timer:sleep(10), is_freed(Most, Tries - 1) end.
