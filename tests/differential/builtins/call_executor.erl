%% tests/differential/builtins/call_executor.erl: makes stored calls, each in a process of its own, and stores what
%% came of them. It runs on both VMs. Each outcome is written at once, so that after a crash the next run can
%% mark the call that caused it, and go on.
-module(call_executor).
-export([main/1, read/1, record/1, has_fixture/1]).

-define(TIME_LIMIT, 20000).

main(["builtins", File]) ->
    ok = file:write_file(File, term_to_binary(clause_system:builtins()));
main([CallsFile, OutcomesFile]) ->
    logger:set_primary_config(level, none),
    [code:ensure_loaded(Module) || Module <- call_rules:modules()],
    os:unsetenv("_"),  % the shell's name for the VM
    persistent_term:put(closed_port, closed_port()),
    Resumes = filelib:is_file(OutcomesFile),
    {ok, Outcomes} = file:open(OutcomesFile, [append, raw]),
    Resumes andalso file:write(Outcomes, record(vm_ended)),
    Calls = lists:nthtail(length(read(OutcomesFile)), read(CallsFile)),
    lists:foreach(fun(Call) -> ok = file:write(Outcomes, record(outcome(binary_to_term(Call)))) end, Calls),
    ok = file:close(Outcomes).

closed_port() ->
    Port = fixture({port, open}, self()),
    port_close(Port),
    Port.

record(Term) ->
    Bytes = term_to_binary(Term),
    <<(byte_size(Bytes)):32, Bytes/binary>>.

read(File) ->
    {ok, Records} = file:read_file(File),
    [Bytes || <<Size:32, Bytes:Size/binary>> <= Records].

outcome(Call) ->
    Executor = self(),
    {Worker, Monitor} = spawn_monitor(fun() -> work(Executor, Call) end),
    Outcome = receive
                  {'DOWN', Monitor, _, _, {Executor, Result}} -> Result;
                  {'DOWN', Monitor, _, _, Reason} -> {died, portable(Reason)}
              after ?TIME_LIMIT ->
                  exit(Worker, kill),
                  timed_out
              end,
    end_peers(),
    Outcome.

end_peers() ->
    receive
        {peer, Peer} ->
            Monitor = monitor(process, Peer),
            exit(Peer, kill),
            receive {'DOWN', Monitor, _, _, _} -> end_peers() end
    after 0 -> ok
    end.

work(Executor, {Module, Name, Recipes}) ->
    process_flag(trap_exit, true),
    Result = try make(Recipes, Executor) of
                 Arguments ->
                     Outcome = attempt(Module, Name, Arguments),
                     {Outcome, lists:zipwith(fun state/2, Recipes, Arguments)}
             catch error:Reason -> {{no_fixture, Reason}, []}
             end,
    exit({Executor, portable(Result)}).

%% Nothing is left for later calls to find.
attempt(persistent_term, Name, [Key | _] = Arguments) ->
    is_integer(Key) andalso persistent_term:put(Key, before),
    Result = try_call(persistent_term, Name, Arguments),
    Left = persistent_term:get(Key, nothing),
    persistent_term:erase(Key),
    {Result, Left};
attempt(os, Name, [Variable | _] = Arguments) when Name =:= putenv; Name =:= unsetenv ->
    Result = try_call(os, Name, Arguments),
    Left = try_call(os, getenv, [Variable]),
    try_call(os, unsetenv, [Variable]),
    {Result, Left};
%% A message ends the wait.
attempt(Module, Name, Arguments) when Name =:= hibernate; Name =:= peek ->
    self() ! wake,
    try_call(Module, Name, Arguments);
attempt(Module, Name, Arguments) ->
    try_call(Module, Name, Arguments).

try_call(Module, Name, Arguments) ->
    try {returned, apply(Module, Name, Arguments)} catch Class:Reason -> {Class, Reason} end.

%% What the call left in its argument.
state({'$make', {table, _, _}}, Table) -> ets:info(Table, size) =/= undefined andalso {rows, ets:tab2list(Table)};
state({'$make', {call, Module, new, _}}, Array) -> [Module:get(Array, Index) || Index <- [1, 2, 3, 4]];
state(_, _) -> [].

has_fixture({'$make', _}) -> true;
has_fixture([Head | Tail]) -> has_fixture(Head) orelse has_fixture(Tail);
has_fixture(Tuple) when is_tuple(Tuple) -> has_fixture(tuple_to_list(Tuple));
has_fixture(Map) when is_map(Map) -> has_fixture(maps:to_list(Map));
has_fixture(_) -> false.

make({'$make', Recipe}, Executor) -> fixture(make(Recipe, Executor), Executor);
make([Head | Tail], Executor) -> [make(Head, Executor) | make(Tail, Executor)];
make(Tuple, Executor) when is_tuple(Tuple) -> list_to_tuple(make(tuple_to_list(Tuple), Executor));
make(Map, Executor) when is_map(Map) -> maps:from_list(make(maps:to_list(Map), Executor));
make(Other, _) -> Other.

fixture(self, _) -> self();
fixture(peer, Executor) ->
    Peer = spawn(timer, sleep, [infinity]),
    Executor ! {peer, Peer},
    Peer;
fixture(dead, _) ->
    {Pid, Monitor} = spawn_monitor(fun() -> ok end),
    receive {'DOWN', Monitor, _, _, _} -> Pid end;
fixture(reference, _) -> make_ref();
fixture(monitor, Executor) -> monitor(process, Executor);
fixture(alias, _) -> alias();
fixture(timer, _) -> erlang:send_after(1000000, self(), late);
fixture({function, 0, Result}, _) -> fun() -> Result end;
fixture({function, 1, Result}, _) -> fun(_) -> Result end;
fixture({function, 2, Result}, _) -> fun(_, _) -> Result end;
fixture({function, 3, Result}, _) -> fun(_, _, _) -> Result end;
fixture({call, Module, Name, Arguments}, _) -> apply(Module, Name, Arguments);
fixture({table, Options, Rows}, _) ->
    Table = ets:new(table, Options),
    [ets:insert(Table, Row) || Row <- Rows],
    Table;
fixture({continuation, Table}, _) ->
    case ets:select(Table, [{'_', [], [found]}], 1) of
        {_, Continuation} -> Continuation;
        End -> End
    end;
fixture({regex, Source}, _) -> element(2, re:compile(Source));
fixture({port, open}, _) -> open_port({spawn_executable, "/bin/cat"}, [binary]);
fixture({port, closed}, _) -> persistent_term:get(closed_port);
fixture({zstd, Name, Arguments}, _) -> element(2, apply(zstd, Name, Arguments));
fixture({zlib, Start}, _) ->
    Stream = zlib:open(),
    Start =:= none orelse zlib:Start(Stream),
    Stream.

%% Without identities and the insides of opaque values, which no two runs share.
portable(Pid) when is_pid(Pid) -> '$pid';
portable(Port) when is_port(Port) -> '$port';
portable(Reference) when is_reference(Reference) -> '$reference';
portable(Function) when is_function(Function) -> '$function';
portable({re_pattern, Groups, Unicode, _, _}) -> {re_pattern, Groups, Unicode};
portable({re_exported_pattern, _, Source, Options, _}) -> {re_exported_pattern, Source, Options};
portable({Kind, {File, Line}, [_ | _]}) when is_atom(Kind), is_list(File), is_integer(Line) -> {crypto, Kind};
portable({Kind, #{c_file_name := _}, [_ | _]}) -> {crypto, Kind};
portable({Item, Number}) when Item =:= id orelse Item =:= os_pid, is_integer(Number) -> {Item, '$number'};
portable({Rows, Continuation}) when is_reference(element(1, Continuation)) -> {portable(Rows), '$continuation'};
portable([Head | Tail]) -> [portable(Head) | portable(Tail)];
portable(Tuple) when is_tuple(Tuple) -> list_to_tuple(portable(tuple_to_list(Tuple)));
portable(Map) when is_map(Map) -> maps:from_list(lists:sort(portable(maps:to_list(Map))));
portable(Plain) when is_atom(Plain); is_number(Plain); is_bitstring(Plain); Plain =:= [] -> Plain;
portable(Record) ->
    Fields = [{Name, portable(records:get(Name, Record))} || Name <- records:get_field_names(Record)],
    {'$record', records:get_module(Record), records:get_name(Record), records:is_exported(Record), Fields}.
