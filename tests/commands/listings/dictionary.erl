%% The process dictionary is read and written in line.
-module(dictionary).
-export([inputs/0, f/1]).

inputs() -> [[a]].

f(Value) -> put(second, get(first)), put(first, Value).

%| b0(v0):
%|   v1 = DictionaryEntry first -> b1()
%|   v2 = Load[1] v1
%|   Goto -> b2(v2)
%| b1():
%|   v3 = Helper erlang:get/1 first
%|   Goto -> b2(v3)
%| b2(v4):
%|   v5 = DictionaryEntry second -> b3()
%|   Store[1] v5, v4
%|   Goto -> b4()
%| b3():
%|   Helper erlang:put/2 second, v4
%|   Goto -> b4()
%| b4():
%|   v6 = DictionaryEntry first -> b5()
%|   v7 = Load[1] v6
%|   Store[1] v6, v0
%|   Return v7
%| b5():
%|   v8 = Helper erlang:put/2 first, v0
%|   Return v8
