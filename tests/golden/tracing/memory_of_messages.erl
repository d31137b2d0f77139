%% `call_memory` counts a message for the function that takes it, not for one that passes it over.
%% otp: 26
-module(memory_of_messages).
-export([main/1]).

-include("../helpers/results.hrl").
-include("../helpers/processes.hrl").

main(_) ->
    Main = self(),
    Pid = spawn(fun() -> receive go -> pass_over(), take(), Main ! done, idle() end end),
    erlang:trace_pattern({?MODULE, '_', '_'}, true, [call_memory]),
    erlang:trace(Pid, true, [call, silent]),
    Pid ! go,
    await(fun() -> process_info(Pid, current_function) =:= {current_function, {?MODULE, pass_over, 0}} end),
    Pid ! {numbers, lists:seq(1, 100)},
    Pid ! last,
    done = next(),
    [fact(atom_to_list(Name), words(Name)) || Name <- [pass_over, take]].

pass_over() -> receive last -> ok end.

take() -> receive {numbers, _} -> ok end.

words(Name) ->
    {call_memory, [{_, 1, Words}]} = erlang:trace_info({?MODULE, Name, 0}, call_memory),
    Words.
