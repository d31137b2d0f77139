%% A receive passes over the messages that it has seen before without a call.
-module(receive_scan).
-export([inputs/0, f/1]).

inputs() -> self() ! other, [[wanted]].

f(Message) -> self() ! Message, receive wanted -> ok end.

%| b0(v0):
%|   v1 = Self
%|   CallBuiltin erlang:send/2 v1, v0
%|   Goto -> b1()
%| b1():
%|   v2 = PeekMessage -> b2()
%|   Goto -> b3(v2)
%| b2():
%|   v3 = Helper peek_message
%|   If IsMark v3 -> exit()
%|   Goto -> b3(v3)
%| b3(v4):
%|   If SameWord v4, wanted -> b6()
%|   SkipMessage -> b4()
%|   If Exhausted -> b5()
%|   Goto -> b1()
%| b4(): cold
%|   Helper skip_message
%|   If Exhausted -> b5()
%|   Goto -> b1()
%| b5(): cold
%|   Suspend
%|   Goto -> b1()
%| b6():
%|   Helper remove_message
%|   Return ok
