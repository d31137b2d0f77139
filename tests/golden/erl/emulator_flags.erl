%% The emulator's flags set limits and defaults; those that only tune it are accepted, and mistakes are refused.
-module(emulator_flags).
-export([main/1]).

main(Topics) ->
    ok = io:setopts([{encoding, unicode}]),
    [io:format("~s: ~0p~n", [Topic, fact(Topic)]) || Topic <- Topics],
    halt().

fact(schedulers) ->
    {erlang:system_info(schedulers), erlang:system_info(schedulers_online)};
fact(dirty_schedulers) ->
    [erlang:system_info(Item) || Item <- [dirty_cpu_schedulers, dirty_cpu_schedulers_online, dirty_io_schedulers]];
fact(busy_limit) ->
    erlang:system_info(dist_buf_busy_limit);
fact(processes) ->
    logger:set_primary_config(level, none),
    Refusal = until_refused(fun(Key) -> put(Key, spawn_monitor(timer, sleep, [infinity])) end, 1024),
    [receive {'DOWN', Monitor, _, _, _} -> ok end || {_, {Pid, Monitor}} <- get(), exit(Pid, kill)],
    {erlang:system_info(process_limit), Refusal};
fact(ports) ->
    Open = fun(_) -> {ok, _} = gen_udp:open(0, [{ip, loopback}]) end,
    {erlang:system_info(port_limit), until_refused(Open, 1025)};
fact(atoms) ->
    erlang:system_info(atom_limit);
fact(heaps) ->
    {_, Settings} = process_info(self(), garbage_collection),
    #{size := Size, kill := Kill} = proplists:get_value(max_heap_size, Settings),
    [Size, Kill, process_info(self(), message_queue_data) |
     [proplists:get_value(Key, Settings) || Key <- [min_heap_size, fullsweep_after]]];
fact(printing) ->
    {io:printable_range(), error_logger:warning_map()};
fact(names) ->
    {file:native_name_encoding(), file:list_dir("names"), os:getenv("WORD"), init:get_plain_arguments(),
     filelib:is_file("names/" ++ os:getenv("WORD"))};
fact(undecodable) ->
    file:list_dir("undecodable").

until_refused(_Make, 0) ->
    never;
until_refused(Make, Attempts) ->
    try Make(Attempts) of
        _ -> until_refused(Make, Attempts - 1)
    catch
        error:Reason -> Reason
    end.
