%% A receive passes over the messages that it has seen before without a call.
-module(receive_scan).
-export([inputs/0, f/1]).

inputs() -> self() ! other, [[wanted]].

f(Message) -> self() ! Message, receive wanted -> ok end.
