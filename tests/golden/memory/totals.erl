%% erlang:memory/1 follows what processes, their messages and binaries take, up and down.
%% no-gc-stress: large terms
-module(totals).
-export([main/1]).

-define(BYTES, 16000000).

main(_) ->
    follow(processes, heap, fun() -> put(list, lists:seq(1, ?BYTES div 16)) end),
    follow(processes, messages, fun() -> send_from_another(self(), erlang:make_tuple(?BYTES div 8, 0)) end),
    follow(binary, binary, fun() -> put(binary, binary:copy(<<0>>, ?BYTES)) end),
    #{total := Total, processes := Processes, system := System} = maps:from_list(erlang:memory()),
    io:format("the parts add up: ~w~n", [Total =:= Processes + System]).

follow(Kind, Name, Hold) ->
    Before = erlang:memory(Kind),
    Parent = self(),
    Holder = spawn(fun() -> Hold(), Parent ! holding, receive stop -> ok end end),
    receive holding -> ok end,
    Rose = erlang:memory(Kind) - Before > ?BYTES * 0.9,
    Holder ! stop,
    await_fall(Kind, Before + ?BYTES div 4),
    io:format("~w rose: ~w~n", [Name, Rose]).

send_from_another(To, Message) ->
    {_, Monitor} = spawn_monitor(fun() -> To ! Message end),
    receive {'DOWN', Monitor, _, _, _} -> ok end.

await_fall(Kind, Bytes) -> erlang:memory(Kind) < Bytes orelse (timer:sleep(1) =:= ok andalso await_fall(Kind, Bytes)).
