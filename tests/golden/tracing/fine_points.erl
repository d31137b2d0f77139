%% The order of a process's events, the calls of builtins, and what patterns and their actions may do.
-module(fine_points).
-export([main/1, text/1, twice/1]).

-include("../helpers/lines.hrl").
-include("../helpers/processes.hrl").

main(_) ->
    life(),
    builtins(),
    replacing(),
    silence(),
    Refused = [
        {'receive', [{'_', [], [{message, {process_dump}}]}], []},
        {send, [{'_', [], [{message, {caller}}]}], []},
        {send, true, [global]}
    ],
    show("refused", [try erlang:trace_pattern(A, B, C) catch error:Why -> Why end || {A, B, C} <- Refused]).

%% A link shows in its place among the messages, and a name is given up after the exit.
life() ->
    {Pid, Monitor} = spawn_monitor(fun() -> receive stop -> catch nobody ! lost end end),
    register(traced, Pid),
    erlang:trace(Pid, true, [procs, send, 'receive']),
    Pid ! first,
    link(Pid),
    Pid ! second,
    unlink(Pid),
    Pid ! stop,
    receive {'DOWN', Monitor, _, _, _} -> events("life", Pid) end.

builtins() ->
    erlang:trace_pattern({erlang, '_', '_'}, [{'_', [], [{message, {caller}}]}], [local]),
    Throw = id(throw),
    trace("builtins", [call, return_to], fun() -> catch apply(erlang, Throw, [?MODULE:text(runtime)]) end),
    erlang:trace_pattern({erlang, '_', '_'}, false, [local]).

text(Kind) -> _ = statistics(Kind), atom_to_list(Kind).

replacing() ->
    erlang:trace_pattern({?MODULE, id, 1}, true, [local]),
    show("global", {erlang:trace_pattern({?MODULE, id, 1}, true), erlang:trace_info({?MODULE, id, 1}, traced)}).

silence() ->
    erlang:trace_pattern({?MODULE, twice, 1}, [{[0], [], [{disable_trace, call}]}, {['$1'], [], [{silent, '$1'}]}]),
    trace("silent", [call], fun() -> [catch ?MODULE:twice(Word) || Word <- [1, true, 2, false, 3, 0, 4]] end).

twice(Number) -> 2 * Number.

id(Term) -> erlang:element(1, persistent_term:get(?MODULE, {Term})).

trace(Label, Flags, Fun) ->
    {Pid, Monitor} = spawn_monitor(fun() -> receive go -> Fun(), ok end end),
    await(fun() -> process_info(Pid, status) =:= {status, waiting} end),
    erlang:trace(Pid, true, Flags),
    Pid ! go,
    receive {'DOWN', Monitor, _, _, _} -> events(Label, Pid) end.

events(Label, Pid) ->
    Delivered = erlang:trace_delivered(Pid),
    receive {trace_delivered, _, Delivered} -> flush(Label, Pid) end.

flush(Label, Pid) ->
    receive
        Event when element(2, Event) =:= Pid ->
            show(Label, [plain(Part) || Part <- lists:nthtail(2, tuple_to_list(Event))]),
            flush(Label, Pid)
    after 0 -> ok
    end.

%% The names of funs differ between compilers.
plain(Pid) when is_pid(Pid) -> pid;
plain({?MODULE, Name, Arity}) when is_integer(Arity), Name =/= text -> somewhere;
plain(Part) -> Part.
