%% An I/O queue keeps its bytes after their terms are gone. Also printing, units of time and the environment.
-module(queues_and_text).
-export([main/1]).
-nifs([enqueue/3, enqueue_own/0, dequeue/1, head/0, contents/0, print/2, convert/1, variable/0]).

-include("../helpers/lines.hrl").

main(_) ->
    ok = erlang:load_nif("./queues_and_text", 0),
    show("nifs", lists:sort(?MODULE:module_info(nifs))),
    [queue(Lifetime) || Lifetime <- [call, own]],
    1 = enqueue_own(),
    Head = head(),
    show("a binary of its own", {dequeue(298), dequeue(297), head()}),
    garbage_collect(),
    show("parts of it", [binary:part(Head, 101, 150) =:= << <<(N rem 251)>> || N <- lists:seq(105, 254) >>,
                         erlang:crc32(<<Head/binary, 1>>), binary:matches(Head, <<7, 8>>)]),
    show("no vector", [try enqueue(Bad, 0, call) catch error:Reason -> Reason end || Bad <- [[a], [<<>> | a], <<>>]]),
    show("print", print(200, {a, [1, 2], "b"})),
    show("cut short", element(2, print(8, {a, [1, 2], "b"}))),
    show("time", [convert(Time) || Time <- [1500000, -1500000, -1000000]]),
    show("no variable", variable()),
    [show(Value, {os:putenv("NIF_TEST_VARIABLE", Value), variable()}) || Value <- ["short", "longer"]].

queue(Lifetime) ->
    {_, Monitor} = spawn_monitor(fun() -> exit(fill(binaries(), 2, Lifetime)) end),
    show(atom_to_list(Lifetime), receive {'DOWN', Monitor, _, _, Result} -> Result end),
    <<_:16, All/binary>> = iolist_to_binary(binaries()),
    <<_:200/binary, Rest/binary>> = All,
    show("whole, and after a part", [contents() =:= All, dequeue(200), contents() =:= Rest, dequeue(byte_size(Rest))]).

fill([], _Skip, _Lifetime) -> filled;
fill(Binaries, Skip, Lifetime) -> fill(enqueue(Binaries, Skip, Lifetime), 0, Lifetime).

%% Short, long, empty, and not starting on a byte.
binaries() ->
    <<_:3, Unaligned:100/binary, _/bits>> = << <<N>> || N <- lists:seq(1, 120) >>,
    [<<"abc">>, <<>>, Unaligned | [binary:copy(<<N>>, 7 * N) || N <- lists:seq(1, 40)]].

enqueue(_, _, _) -> erlang:nif_error(not_loaded).
enqueue_own() -> erlang:nif_error(not_loaded).
dequeue(_) -> erlang:nif_error(not_loaded).
head() -> erlang:nif_error(not_loaded).
contents() -> erlang:nif_error(not_loaded).
print(_, _) -> erlang:nif_error(not_loaded).
convert(_) -> erlang:nif_error(not_loaded).
variable() -> erlang:nif_error(not_loaded).
