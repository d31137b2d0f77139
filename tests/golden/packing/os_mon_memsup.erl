%% OTP's os_mon runs its port programs, which lie in the packed tree.
-module(os_mon_memsup).
-export([main/1]).
main(_) ->
    logger:set_primary_config(level, none),
    {ok, _} = application:ensure_all_started(os_mon),
    io:format("~p~n", [try lists:keymember(total_memory, 1, memsup:get_system_memory_data()) catch exit:{R, _} -> R end]).
