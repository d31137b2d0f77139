%% The flag `save_calls` keeps a process's latest remote calls, sends, receives and timeouts.
-module(saved_calls).
-export([main/1, remote/1]).

-include("../helpers/results.hrl").
-include("../helpers/processes.hrl").

main(_) ->
    fact("off", process_info(self(), last_calls)),
    [fact(integer_to_list(Count), saved(Count)) || Count <- [1, 3, 20]],
    [show("refused", fun() -> process_flag(save_calls, Count) end) || Count <- [-1, 10001, many]],
    Other = spawn(fun() -> receive go -> ?MODULE:remote(1), idle() end end),
    await(fun() -> process_info(Other, status) =:= {status, waiting} end),
    fact("another's", {process_flag(Other, save_calls, 7), process_info(Other, last_calls)}),
    Other ! go,
    await(fun() -> process_info(Other, last_calls) =:= {last_calls, ['receive', {?MODULE, remote, 1}]} end),
    fact("switched off", {process_flag(Other, save_calls, 0), process_info(Other, last_calls)}).

saved(Count) ->
    Self = self(),
    0 = process_flag(save_calls, Count),
    ?MODULE:remote(local(1)),
    Calls = exchange(Self),
    Count = process_flag(save_calls, 0),
    Calls.

%% A function of its own: native code that is under way when the flag is set does not show its builtins.
exchange(Self) ->
    Self ! hello,
    receive hello -> ok end,
    receive never -> ok after 1 -> ok end,
    {last_calls, Calls} = process_info(Self, last_calls),
    Calls.

local(Number) -> Number + 1.

remote(Number) -> Number.
