%% otp: 27
%% A refusal blames the right argument, and that of a sticky module is logged.
-module(refusals_explained).
-export([main/1, log/2]).

main(_) ->
    blame(system_flag, [no_such_flag, 1]),
    blame(system_flag, [backtrace_depth, deep]),
    blame(halt, [1, [no_such_option]]),
    blame(halt, [-1, []]),
    ok = logger:remove_handler(default),
    ok = logger:add_handler(forward, ?MODULE, #{config => self()}),
    io:format("~p~n", [code:load_file(lists)]),
    receive
        {logged, Level} -> io:format("logged: ~p~n", [Level])
    end.

blame(Function, Arguments) ->
    try
        apply(erlang, Function, Arguments)
    catch
        error:Reason:Stacktrace ->
            io:format("~p~p: ~0p~n", [Function, Arguments, erl_erts_errors:format_error(Reason, Stacktrace)])
    end.

log(#{level := Level}, #{config := Pid}) -> Pid ! {logged, Level}.
