%% Native frames keep their values while the process is preempted, waits, is collected or has its stack moved.
-module(suspended_frames).
-export([main/1, rotate/13]).

main(_) ->
    io:format("~w~n", [rotate(50001, a, 1.0e300, [b], {c}, <<"d">>, 1 bsl 70, #{e => f}, 2.5, "g", h, 9, [])]),
    io:format("~w~n", [closures(20000, 1.5, [x], 0)]),
    io:format("~w~n", [descend(30000, 1.0e-300)]),
    io:format("~w~n", [try unwind(30000) catch throw:Thrown -> Thrown end]),
    [self() ! {noise, N} || N <- lists:seq(1, 6000)],
    io:format("~w~n", [search(260, 1.0e200, [])]),
    Echo = spawn_link(fun echo/0),
    io:format("~w~n", [converse(Echo, 400, 0.25, <<>>)]),
    io:format("~w~n", [lists:sum([long_list(lists:seq(1, Size)) || Size <- lists:duplicate(300, 3) ++ [200000]])]).

%% More arguments than there are registers, through each kind of call.
rotate(0, A, B, C, D, E, F, G, H, I, J, K, L) -> {A, B, C, D, E, F, G, H, I, J, K, L};
rotate(N, A, B, C, D, E, F, G, H, I, J, K, _) when N rem 3 =:= 0 -> rotate(N - 1, B, C, D, E, F, G, H, I, J, K, A, [N]);
rotate(N, A, B, C, D, E, F, G, H, I, J, K, L) when N rem 3 =:= 1 ->
    (list_to_existing_atom("suspended_frames")):rotate(N - 1, K, J, I, H, G, F, E, D, C, B, A, L);
rotate(N, A, B, C, D, E, F, G, H, I, J, K, L) ->
    apply(fun ?MODULE:rotate/13, [N - 1, B, A, D, C, F, E, H, G, J, I, K, L]).

closures(0, _, _, Sum) -> Sum;
closures(N, Float, List, Sum) ->
    {A, B, C, D} = {N + 1, [N | List], Float * N, {N}},
    put(closure, fun(P, Q, R, S, T, U) -> P + Q + R + S + T + U + A + hd(B) + trunc(C) + element(1, D) + N end),
    closures(N - 1, Float, List, Sum + (get(closure))(1, 2, 3, 4, 5, N)).

descend(0, Float) -> erlang:garbage_collect(), {Float, 0};
descend(N, Float) ->
    Mine = Float * 2.0,
    Boxed = {N, [N]},
    {Below, Count} = descend(N - 1, Mine / 2.0),
    {N, [N]} = Boxed,
    {Below + Mine, Count + tuple_size(Boxed)}.

unwind(0) -> throw(0);
unwind(N) when N rem 100 =/= 0 -> [N | unwind(N - 1)];
unwind(N) ->
    Kept = lists:seq(1, N rem 7),
    try unwind(N - 1) catch throw:Sum -> throw(Sum + length(Kept)) end.

%% Each receive skips more messages than a time slice allows.
search(0, Float, Found) -> {Float, length(Found)};
search(N, Float, Found) ->
    Next = Float * 1.01,
    self() ! {wanted, N},
    receive {wanted, N} = Message -> search(N - 1, Next - Float / 1000, [Message | Found]) end.

echo() ->
    receive {From, Reference, Term} -> erlang:garbage_collect(From), From ! {Reference, Term} end,
    echo().

converse(_, 0, Float, Out) -> {Float, erlang:crc32(Out)};
converse(Echo, N, Float, Out) ->
    <<First:8, Rest/binary>> = <<N:32>>,
    Scaled = Float * 1.5,
    Reference = make_ref(),
    Echo ! {self(), Reference, Out},
    receive {Reference, Out} -> converse(Echo, N - 1, Scaled + Float, <<Out/binary, First, Rest/binary>>)
    after 20000 -> timeout
    end.

long_list(List) when length(List) > 100 -> length(List);
long_list(_) -> 0.
