%% A traced NIF gives one call and one return, also if it is dirty or reschedules itself.
-module(traced_calls).
-export([main/1, plain/1, dirty/1, later/1]).
-nifs([plain/1, dirty/1, later/1]).

main(_) ->
    ok = erlang:load_nif("./traced_calls", 0),
    Work = fun(Argument) -> [catch ?MODULE:Name(Argument) || Name <- [plain, dirty, later]] end,
    [Work(N) || N <- lists:seq(1, 200)],
    {Pid, Monitor} = spawn_monitor(fun() -> receive go -> Work(21), Work(bad) end end),
    erlang:trace(Pid, true, [call]),
    [erlang:trace_pattern({?MODULE, Name, 1}, [{'_', [], [{exception_trace}]}], []) || Name <- [plain, dirty, later]],
    Pid ! go,
    receive {'DOWN', Monitor, process, _, normal} -> ok end,
    print(erlang:trace_delivered(Pid)).

print(Delivered) ->
    receive
        {trace_delivered, _, Delivered} -> ok;
        Event -> io:format("~0p~n", [tl(tl(tuple_to_list(Event)))]), print(Delivered)
    end.

plain(_) -> erlang:nif_error(not_loaded).
dirty(_) -> erlang:nif_error(not_loaded).
later(_) -> erlang:nif_error(not_loaded).
