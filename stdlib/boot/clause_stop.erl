%% stdlib/boot/clause_stop.erl: the process that init makes for init:stop, init:reboot and init:restart.
-module(clause_stop).

-export([run/3, restart/1]).

-spec run(term(), clause_services:state(), Notes :: #{term() => term()}) -> no_return().
run(How, Services, Notes) ->
    clause_services:is_started(kernel) andalso stop_applications(Services),
    %% Heart starts the system again if it ends without a word. After a restart there will be a new heart.
    How =/= reboot andalso stop_heart(whereis(heart)),
    case How of
        {stop, Status} -> erlang:halt(Status);
        restart -> restart_with(Notes);
        {restart, Mode} -> restart_with(Notes#{{flag, mode} => atom_to_list(Mode)});
        _ -> erlang:halt(0)
    end.

%% They stop in the reverse of the order they started in, and kernel last.
stop_applications(Services) ->
    clause_exit:flush_logger(),
    {_, Monitor} = spawn_monitor(clause_services, stop_applications, [Services]),
    receive
        {'DOWN', Monitor, process, _, _} -> true
    after shutdown_time() -> false
    end.

shutdown_time() ->
    case string:list_to_integer(clause_flags:first(shutdown_time, "")) of
        {Milliseconds, ""} when Milliseconds >= 0, Milliseconds < 1 bsl 32 -> Milliseconds;
        _ -> infinity
    end.

stop_heart(Heart) ->
    clause_flags:occurrences(heart) =/= [] andalso is_pid(Heart) andalso
        begin
            Monitor = monitor(process, Heart),
            Heart ! {'EXIT', whereis(init), shutdown},
            receive
                {'DOWN', Monitor, process, _, _} -> true
            end
        end.

restart_with(Notes) ->
    Changes = lists:append([words(Key, Value) || {Key, Value} <- maps:to_list(Notes)]),
    ?MODULE:restart([clause_code_path:to_bytes(Word) || Word <- Changes]).

words({flag, Name}, Value) -> [[$- | atom_to_list(Name)], Value];
words({configfd, Descriptor}, Configuration) -> clause_parameters:kept_descriptor(Descriptor, Configuration);
words(_, _) -> [].

%%% Builtins

%% Executes the VM anew, with these words in place of the flags that they name.
-spec restart([binary()]) -> no_return().
restart(_Changes) -> erlang:nif_error(undefined).
