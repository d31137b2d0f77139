%% The option `log` has a standard device log its requests, each kind in a domain of its own.
%% otp: 29
-module(stdio_logging).
-export([main/1, log/2]).

main(_) ->
    ok = logger:set_primary_config(level, info),
    ok = logger:add_handler(collector, ?MODULE, #{config => self()}),
    [show(Level) || Level <- [none, input, output, all]],
    io:format("~p~n", [io:setopts(standard_error, [{log, everything}])]).

show(Level) ->
    ok = io:setopts(standard_error, [{log, Level}]),
    ok = io:put_chars(standard_error, ""),
    {log, Reported} = lists:keyfind(log, 1, io:getopts(standard_error)),
    ok = io:setopts(standard_error, [{log, none}]),
    io:format("~p: ~p~n", [Reported, events()]).

events() ->
    receive
        {logged, Event} -> [Event | events()]
    after 0 -> []
    end.

log(#{msg := {report, #{request := {io_request, _, _, Request}, server_name := Name}}, meta := #{domain := Domain}},
    #{config := Collector}) ->
    Collector ! {logged, {Name, lists:last(Domain), Request}};
log(_, _) ->
    ok.
