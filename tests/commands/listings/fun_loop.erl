%% A hot loop over several funs gets a copy for each, with that fun inlined. These two are alike, so that it does not
%% matter which copy is made last.
-module(fun_loop).
-export([inputs/0, f/3]).

inputs() ->
    [[fun(Item, Total) -> Total bxor Item end, 0, [1]],
     [fun(Item, Total) -> Total bxor Item end, 0, lists:duplicate(200, 1)]].

f(Fun, Total, [Item | Rest]) -> f(Fun, Fun(Item, Total), Rest);
f(_Fun, Total, []) -> Total.

%| b0(v0, v1, v2):
%|   Unless Is cons v2 -> b1()
%|   v3 = Load[0] v2
%|   v4 = Load[1] v2
%|   Unless HasWord[5] address address -> exit(v3, v1, v0, v0, v4)
%|   Unless Is small v1 -> exit(v0, v4, v3, v1)
%|   Unless Is small v3 -> exit(v0, v4, v3, v1)
%|   v5 = Xor v1, v3
%|   TailCall self v0, v5, v4
%| b1():
%|   Unless Is nil v2 -> exit(v0, v1, v2)
%|   Return v1
