%% The collector finds every term in a frame whose map of slots takes more than one word.
-module(wide_frame).
-export([main/1, wide/1]).

main(_) ->
    Add = fun(N, Sum) -> Sum + lists:sum([Number || {[Number]} <- wide(N)]) end,
    io:format("~w~n", [lists:foldl(Add, 0, lists:seq(1, 1000))]).

box(N) ->
    {lists:seq(N, N)}.

wide(N) ->
    V1 = box(N + 1), V2 = box(N + 2), V3 = box(N + 3), V4 = box(N + 4), V5 = box(N + 5),
    V6 = box(N + 6), V7 = box(N + 7), V8 = box(N + 8), V9 = box(N + 9), V10 = box(N + 10),
    V11 = box(N + 11), V12 = box(N + 12), V13 = box(N + 13), V14 = box(N + 14), V15 = box(N + 15),
    V16 = box(N + 16), V17 = box(N + 17), V18 = box(N + 18), V19 = box(N + 19), V20 = box(N + 20),
    V21 = box(N + 21), V22 = box(N + 22), V23 = box(N + 23), V24 = box(N + 24), V25 = box(N + 25),
    V26 = box(N + 26), V27 = box(N + 27), V28 = box(N + 28), V29 = box(N + 29), V30 = box(N + 30),
    V31 = box(N + 31), V32 = box(N + 32), V33 = box(N + 33), V34 = box(N + 34), V35 = box(N + 35),
    V36 = box(N + 36), V37 = box(N + 37), V38 = box(N + 38), V39 = box(N + 39), V40 = box(N + 40),
    V41 = box(N + 41), V42 = box(N + 42), V43 = box(N + 43), V44 = box(N + 44), V45 = box(N + 45),
    V46 = box(N + 46), V47 = box(N + 47), V48 = box(N + 48), V49 = box(N + 49), V50 = box(N + 50),
    V51 = box(N + 51), V52 = box(N + 52), V53 = box(N + 53), V54 = box(N + 54), V55 = box(N + 55),
    V56 = box(N + 56), V57 = box(N + 57), V58 = box(N + 58), V59 = box(N + 59), V60 = box(N + 60),
    V61 = box(N + 61), V62 = box(N + 62), V63 = box(N + 63), V64 = box(N + 64), V65 = box(N + 65),
    V66 = box(N + 66), V67 = box(N + 67), V68 = box(N + 68), V69 = box(N + 69), V70 = box(N + 70),
    N rem 100 =:= 0 andalso erlang:garbage_collect(),
    [V1, V2, V3, V4, V5, V6, V7, V8, V9, V10, V11, V12, V13, V14, V15, V16, V17, V18, V19, V20, V21, V22, V23, V24,
     V25, V26, V27, V28, V29, V30, V31, V32, V33, V34, V35, V36, V37, V38, V39, V40, V41, V42, V43, V44, V45, V46,
     V47, V48, V49, V50, V51, V52, V53, V54, V55, V56, V57, V58, V59, V60, V61, V62, V63, V64, V65, V66, V67, V68,
     V69, V70].
