%% A persistent term that has been replaced is freed, while every process that still uses it keeps a sound copy: on its
%% stack, in its heap, dictionary or mailbox, or half way through matching it.
-module(retired_literals).
-export([main/1]).

main(_) ->
    Holders = [holder(Way) || Way <- [stack, heap, dictionary, mailbox, matching]],
    Before = resident_megabytes(),
    [replace(Round) || Round <- lists:seq(1, 1500)],
    io:format("grew by less than 100 MB: ~p~n", [resident_megabytes() - Before < 100]),
    [begin Pid ! check, receive {Pid, Answer} -> io:format("~p: ~p~n", [Way, Answer]) end end || {Way, Pid} <- Holders].

value(Seed) ->
    {lists:seq(Seed, Seed + 100), <<Seed:32, "short">>, binary:copy(<<Seed:32>>, 50), 1 bsl (100 + Seed)}.

%% Each of these is 250 kB.
replace(Round) ->
    persistent_term:put(key, {lists:seq(Round, Round + 10000), binary:copy(<<Round>>, 90000)}),
    erlang:yield().

holder(Way) ->
    Parent = self(),
    Seed = erlang:phash2(Way, 100),
    persistent_term:put(key, value(Seed)),
    Pid = spawn_link(fun() -> Parent ! {self(), hold(Way, Parent) =:= value(Seed)} end),
    receive {Pid, holding} -> {Way, Pid} end.

hold(stack, Parent) ->
    Value = persistent_term:get(key),
    pause(Parent),
    Value;
hold(heap, Parent) ->
    Parts = tuple_to_list(persistent_term:get(key)),
    garbage_collect(),
    pause(Parent),
    list_to_tuple(Parts);
hold(dictionary, Parent) ->
    put(value, persistent_term:get(key)),
    pause(Parent),
    get(value);
hold(mailbox, Parent) ->
    Self = self(),
    {_, Monitor} = spawn_monitor(fun() -> Self ! {value, persistent_term:get(key)} end),
    receive {'DOWN', Monitor, _, _, _} -> pause(Parent) end,
    receive {value, Value} -> Value end;
hold(matching, Parent) ->
    {List, Short, Long, Big} = persistent_term:get(key),
    {List, copy(Short, Parent), Long, Big}.

copy(<<$s, Rest/binary>>, Parent) when is_pid(Parent), byte_size(Rest) =:= 4 ->
    pause(Parent),
    <<$s, (copy(Rest, none))/binary>>;
copy(<<Byte, Rest/binary>>, Parent) ->
    <<Byte, (copy(Rest, Parent))/binary>>;
copy(<<>>, _) ->
    <<>>.

pause(Parent) ->
    Parent ! {self(), holding},
    receive check -> ok end.

resident_megabytes() ->
    {ok, File} = file:open("/proc/self/statm", [read]),
    {ok, [_, Pages]} = io:fread(File, "", "~d ~d"),
    ok = file:close(File),
    Pages div 256.
