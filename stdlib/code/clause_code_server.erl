%% stdlib/code/clause_code_server.erl: the process `code_server`. It keeps sticky modules and the files of modules
%% loaded through it, and puts loads and changes of the path in order. Callers find and check code themselves.
%%
%% It starts with the first change. Until then, read/1 answers from the initial state, in the caller.
-module(clause_code_server).

-export([read/1, call/1, run/0, run_on_load/2]).
-export([system_continue/3, system_terminate/4]).

-type caller() :: {pid(), reference()}.
-type load() :: {module(), File :: term(), clause_code:prepared()}.

-record(on_load, {
    runner :: pid(),
    load :: load(),
    caller :: caller(),
    %% Requests about the same module, to be handled afterwards; the latest first.
    deferred = [] :: [{caller(), term()}]
}).

-record(state, {
    files = #{} :: #{module() => term()},
    sticky = #{} :: #{module() => boolean()},
    on_loads = #{} :: #{module() => #on_load{}},
    %% Given to the functions of module erlang, whose caller is to run the on_load function itself.
    held = #{} :: #{module() => load()}
}).

-spec read(term()) -> term().
read(Question) ->
    case clause_services:is_started(code_server) of
        true -> call({read, Question});
        false -> answer(Question, #state{})
    end.

-spec call(term()) -> term().
call(Request) ->
    %% A process that the caller has just spawned should be in its code before that changes.
    erlang:yield(),
    Monitor = monitor(process, code_server),
    code_server ! {{self(), Monitor}, Request},
    receive
        {Monitor, Reply} ->
            demonitor(Monitor, [flush]),
            Reply;
        {'DOWN', Monitor, process, _, Reason} ->
            exit({'DOWN', code_server, Reason})
    end.

-spec run() -> no_return().
run() -> loop(#state{}).

loop(State) ->
    receive
        {{Pid, _} = Caller, Request} when is_pid(Pid) -> loop(handle(Request, Caller, State));
        {{on_load, Module}, _, process, _, Result} -> loop(finish_on_load(Module, Result, State));
        {system, From, Request} -> sys:handle_system_msg(Request, From, whereis(init), ?MODULE, [], State);
        _ -> loop(State)
    end.

-spec system_continue(pid(), list(), #state{}) -> no_return().
system_continue(_Parent, _Debug, State) -> loop(State).

-spec system_terminate(term(), pid(), list(), #state{}) -> no_return().
system_terminate(Reason, _Parent, _Debug, _State) -> exit(Reason).

answer({file, Module}, #state{files = Files}) -> maps:get(Module, Files, []);
answer({held, Module}, #state{held = Held}) -> maps:get(Module, Held, none);
answer({is_sticky, Module}, State) -> is_sticky(Module, State).

handle({read, Question}, Caller, State) ->
    reply(Caller, answer(Question, State), State);
handle({change_path, Change}, Caller, State) ->
    reply(Caller, clause_code_path:change(Change), State);
handle({set_sticky, Modules, Flag}, Caller, #state{sticky = Sticky} = State) ->
    reply(Caller, ok, State#state{sticky = maps:merge(Sticky, maps:from_keys(Modules, Flag))});
handle({load, _, {Module, _, _}} = Request, Caller, State) when is_map_key(Module, State#state.on_loads) ->
    defer(Module, Request, Caller, {error, on_load_failure}, State);
handle({load, Mode, Load}, Caller, State) ->
    load(Mode, Load, Caller, State);
handle({await, Module} = Request, Caller, State) when is_map_key(Module, State#state.on_loads) ->
    defer(Module, Request, Caller, false, State);
handle({await, Module}, Caller, State) ->
    reply(Caller, erlang:module_loaded(Module), State);
handle({load_all, Loads}, Caller, State) ->
    case [{Module, Why} || {Module, _, _} <- Loads, Why <- obstacles(Module, State)] of
        [] ->
            Refusal = fun(Modules) -> {error, [{Module, not_purged} || Module <- Modules]} end,
            publish_all(Loads, Refusal, Caller, State);
        Errors ->
            reply(Caller, {error, Errors}, State)
    end;
handle({publish_all, Loads}, Caller, State) ->
    publish_all(Loads, fun(Modules) -> {not_purged, Modules} end, Caller, State);
handle({publish, Load}, Caller, State) ->
    {Reply, Next} = publish(Load, State),
    reply(Caller, Reply, Next);
handle({hold, {Module, _, _} = Load}, Caller, #state{held = Held} = State) ->
    reply(Caller, Module, State#state{held = Held#{Module => Load}});
handle({release, Module, Keeps}, Caller, #state{held = Held} = State) ->
    case maps:take(Module, Held) of
        {Load, Others} ->
            {_, Next} = conclude_on_load(Keeps, Load, State#state{held = Others}),
            reply(Caller, true, Next);
        error ->
            reply(Caller, false, State)
    end;
handle({delete, Module}, Caller, State) ->
    reply(Caller, clause_code:delete(Module), State);
handle({purge, Module}, Caller, State) ->
    reply(Caller, clause_code:purge(Module), State);
handle({soft_purge, Module}, Caller, State) ->
    reply(Caller, clause_code:soft_purge(Module), State);
handle(_Stray, _Caller, State) ->
    State.

%% The on_load function itself is refused, since it would wait for ever.
defer(Module, Request, {Pid, _} = Caller, Refusal, #state{on_loads = OnLoads} = State) ->
    case map_get(Module, OnLoads) of
        #on_load{runner = Pid} ->
            reply(Caller, Refusal, State);
        #on_load{deferred = Deferred} = OnLoad ->
            State#state{on_loads = OnLoads#{Module := OnLoad#on_load{deferred = [{Caller, Request} | Deferred]}}}
    end.

reply({Pid, Tag}, Reply, State) ->
    Pid ! {Tag, Reply},
    State.

%% The mode says what to do about a version that is loaded: `keep` it, `replace` it, or `purge` and then replace.
load(Mode, {Module, _, Prepared} = Load, Caller, State) ->
    Loaded = erlang:module_loaded(Module),
    case Loaded andalso is_sticky(Module, State) of
        _ when Loaded, Mode =:= keep ->
            reply(Caller, {module, Module}, State);
        true ->
            reply(Caller, {error, sticky_directory}, State);
        false ->
            Loaded andalso Mode =:= purge andalso clause_code:purge(Module),
            case clause_code:has_on_load(Prepared) of
                true ->
                    start_on_load(Load, Caller, State);
                false ->
                    {Reply, Next} = publish(Load, State),
                    reply(Caller, Reply, Next)
            end
    end.

publish({Module, File, Prepared}, #state{files = Files} = State) ->
    case clause_code:publish(Prepared) of
        true -> {{module, Module}, State#state{files = Files#{Module => File}}};
        false -> {{error, not_purged}, State}
    end.

publish_all(Loads, Refusal, Caller, #state{files = Files} = State) ->
    case clause_code:publish_all([Prepared || {_, _, Prepared} <- Loads]) of
        true ->
            Added = maps:from_list([{Module, File} || {Module, File, _} <- Loads]),
            reply(Caller, ok, State#state{files = maps:merge(Files, Added)});
        false ->
            reply(Caller, Refusal([Module || {Module, _, _} <- Loads, erlang:check_old_code(Module)]), State)
    end.

obstacles(Module, #state{on_loads = OnLoads} = State) ->
    Checks = [
        {pending_on_load, is_map_key(Module, OnLoads)},
        {sticky_directory, is_sticky(Module, State)},
        {not_purged, erlang:module_loaded(Module) andalso erlang:check_old_code(Module)}
    ],
    lists:sublist([Why || {Why, true} <- Checks], 1).

start_on_load({Module, _, Prepared} = Load, Caller, #state{on_loads = OnLoads} = State) ->
    {Runner, _} = spawn_opt(?MODULE, run_on_load, [Module, Prepared], [{monitor, [{tag, {on_load, Module}}]}]),
    State#state{on_loads = OnLoads#{Module => #on_load{runner = Runner, load = Load, caller = Caller}}}.

-spec run_on_load(module(), clause_code:prepared()) -> no_return().
run_on_load(Module, Prepared) ->
    %% With init for its group leader, the function would count as part of any service that it needs.
    group_leader(whereis(user), self()),
    Result =
        try
            clause_code:run_on_load(Prepared)
        catch
            _:Reason:Stacktrace -> {Reason, Stacktrace}
        end,
    is_atom(Result) orelse
        error_logger:warning_msg("The on_load function for module ~s returned:~n~P~n", [Module, Result, 10]),
    exit({returned, Result}).

finish_on_load(Module, Result, #state{on_loads = OnLoads} = State) ->
    {#on_load{load = Load, caller = Caller, deferred = Deferred}, Others} = maps:take(Module, OnLoads),
    {Reply, Next} = conclude_on_load(Result =:= {returned, ok}, Load, State#state{on_loads = Others}),
    handle_deferred(Deferred, reply(Caller, Reply, Next)).

conclude_on_load(true, Load, State) ->
    publish(Load, State);
conclude_on_load(false, {_, _, Prepared}, State) ->
    clause_code:purge_failed(Prepared),
    {{error, on_load_failure}, State}.

handle_deferred([{Caller, Request} | Earlier], State) -> handle(Request, Caller, handle_deferred(Earlier, State));
handle_deferred([], State) -> State.

is_sticky(Module, #state{sticky = Sticky} = State) ->
    erlang:module_loaded(Module) andalso
        case Sticky of
            #{Module := Flag} -> Flag;
            #{} -> is_sticky_by_default(Module, State)
        end.

is_sticky_by_default(Module, State) ->
    case clause_code:origin(Module) of
        {own, _} -> true;
        _ -> is_in_sticky_folder(Module, State) andalso clause_flags:occurrences(nostick) =:= []
    end.

is_in_sticky_folder(Module, State) ->
    File =
        case clause_code:loaded_file(Module) of
            none -> answer({file, Module}, State);
            Known -> Known
        end,
    clause_without_otp:has_otp() andalso io_lib:char_list(File) andalso is_sticky_folder(filename:dirname(File)).

is_sticky_folder(Folder) ->
    filename:basename(Folder) =:= "ebin" andalso
        lists:any(fun(Name) -> clause_code_path:is_code_of(Name, Folder) end, [kernel, stdlib, compiler]).
