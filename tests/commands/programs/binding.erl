%% For binding_test.py.
-module(binding).
-export([main/1]).

%% Prints the bindings, and how many processors the first scheduler, its child, and then the unbound scheduler may use.
main(["masks"]) ->
    process_flag(scheduler, 1),
    io:format("~w ~w~n", [erlang:system_info(scheduler_bind_type), erlang:system_info(scheduler_bindings)]),
    io:format("~w ~w~n", [own_count(), count(os:cmd("cat /proc/self/status"))]),
    erlang:system_flag(scheduler_bind_type, unbound),
    io:format("~w~n", [own_count()]);
main(["restart"]) ->
    io:format("~w~n", [erlang:system_info(logical_processors_available)]),
    os:getenv("RESTARTED") =:= false orelse halt(),
    os:putenv("RESTARTED", "yes"),
    init:restart(),
    timer:sleep(infinity).

%% The first scheduler is the main thread.
own_count() ->
    {ok, Status} = file:read_file("/proc/self/status"),
    count(Status).

count(Status) ->
    {match, [Mask]} = re:run(Status, "Cpus_allowed:\t(.*)", [{capture, all_but_first, list}]),
    length([Bit || Bit <- integer_to_list(list_to_integer([Digit || Digit <- Mask, Digit =/= $,], 16), 2), Bit =:= $1]).
