%% Two terms are compared once, however often their order is asked for.
-module(shared_order).
-export([inputs/0, f/2]).

inputs() -> [[{a}, {b}], [{b}, {a}], [{a}, {a}]].

f(Left, Right) when Left < Right -> less;
f(Left, Right) when Left > Right -> greater;
f(_Left, _Right) -> equal.

%| b0(v0, v1):
%|   v2 = Order v0, v1
%|   Unless Less v2, 0 -> b1()
%|   Return less
%| b1():
%|   Unless Greater v2, 0 -> b2()
%|   Return greater
%| b2():
%|   Return equal
