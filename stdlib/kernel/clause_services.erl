%% stdlib/kernel/clause_services.erl: starts each of kernel's services when it is first needed, so that a program pays
%% only for what it touches. vm/lifetime/kernel_services.cpp lists what calls for each.
%%
%% The caller asks the init process, which has a keeper process start the service, and answers once it is ready. The
%% service is thus outside the caller's links and mailbox, and nobody sees it half started, except for its own
%% processes. Those are told apart by their group leader, and reach its unpublished modules through call_early/3.
-module(clause_services).

-export([start_then/4, ensure/1, call_when_ready/4, stop_applications/1, add_to_kernel/2]).
-export([handle/2, keep/1, hide_progress/2]).
-export([pending_for_module/1, pending_for_name/1, is_started/1, is_wanted/1]).
-export([mark_wanted/1, mark_started/1, call_early/3]).
-export_type([service/0, state/0]).

-type service() ::
    kernel | global | global_group | rex | erl_signal_server | code_server | standard_error | file_server_2 |
    kernel_refc | inet_db | socket_registry.
-type state() :: #{service() => {Keeper :: pid(), started | [Waiting :: {pid(), reference()}]}}.

%%% In the caller

-spec start_then(atom(), module(), atom(), list()) -> term().
start_then(Name, Module, Function, Arguments) ->
    call_when_ready(?MODULE:pending_for_name(Name), Module, Function, Arguments).

-spec call_when_ready(service() | none, module(), atom(), list()) -> term().
call_when_ready(Service, Module, Function, Arguments) ->
    case ensure(Service) of
        ready -> apply(Module, Function, Arguments);
        early -> ?MODULE:call_early(Module, Function, Arguments)
    end.

%% Gives `early` to a process that is part of the service's own start.
-spec ensure(service() | none) -> ready | early.
ensure(none) ->
    ready;
ensure(Service) ->
    case ?MODULE:is_started(Service) of
        true ->
            ready;
        false ->
            ?MODULE:mark_wanted(Service),
            await(Service, may_be_part_of(Service))
    end.

await(Service, MayBePart) ->
    Tag = make_ref(),
    init ! {start_service, Service, MayBePart, {self(), Tag}},
    receive
        {Tag, Answer} -> Answer
    end.

may_be_part_of(Service) when Service =:= code_server; Service =:= standard_error ->
    false;
may_be_part_of(Service) ->
    Leader = group_leader(),
    {parent, Parent} = process_info(self(), parent),
    Leader =:= whereis(init) orelse leads_kernel(Leader) orelse
        (Service =:= kernel andalso (is_controller(self()) orelse is_controller(Parent))).

leads_kernel(Leader) ->
    Key = {application_master, kernel},
    ets:whereis(ac_tab) =/= undefined andalso ets:lookup(ac_tab, Key) =:= [{Key, Leader}].

%% The controller takes `user` for its group leader as soon as kernel runs, and then spawns a process to start stdlib.
is_controller(Pid) ->
    is_pid(Pid) andalso node(Pid) =:= node() andalso
        process_info(Pid, registered_name) =:= {registered_name, application_controller}.

%% For a child that OTP starts with kernel, when no log handler takes progress reports yet. So none is logged here.
-spec add_to_kernel(kernel_sup | kernel_safe_sup, supervisor:child_spec()) -> supervisor:startchild_ret().
add_to_kernel(Supervisor, #{id := Id} = Child) ->
    case logger:allow(info, supervisor) of
        true ->
            Filter = list_to_atom("clause_starting_" ++ atom_to_list(Id)),
            _ = logger:add_primary_filter(Filter, {fun ?MODULE:hide_progress/2, []}),
            Result = supervisor:start_child(Supervisor, Child),
            _ = logger:remove_primary_filter(Filter),
            Result;
        false ->
            supervisor:start_child(Supervisor, Child)
    end.

-spec hide_progress(logger:log_event(), []) -> stop | ignore.
hide_progress(#{msg := {report, #{label := {supervisor, progress}}}, meta := #{gl := Leader}}, []) ->
    case leads_kernel(Leader) of
        true -> stop;
        false -> ignore
    end;
hide_progress(_Event, []) ->
    ignore.

-spec stop_applications(state()) -> ok.
stop_applications(#{kernel := {Keeper, _}}) ->
    Monitor = monitor(process, Keeper),
    Keeper ! stop_applications,
    receive
        {'DOWN', Monitor, process, _, _} -> ok
    end;
stop_applications(#{}) ->
    ok.

%%% In the init process

-spec handle(term(), state()) -> state().
handle({start_service, Service, MayBePart, {Pid, _} = Caller}, Services) when is_pid(Pid) ->
    case Services of
        #{Service := {_, started}} ->
            answer(Caller, ready),
            Services;
        #{Service := _} when MayBePart ->
            answer(Caller, early),
            Services;
        #{Service := {Keeper, Waiting}} ->
            Services#{Service := {Keeper, [Caller | Waiting]}};
        #{} ->
            Services#{Service => {spawn(?MODULE, keep, [Service]), [Caller]}}
    end;
handle({service_started, Service}, Services) when is_list(element(2, map_get(Service, Services))) ->
    #{Service := {Keeper, Waiting}} = Services,
    _ = [answer(Caller, ready) || Caller <- lists:reverse(Waiting, [])],
    Services#{Service := {Keeper, started}};
handle(_Stray, Services) ->
    Services.

answer({Pid, Tag}, Answer) -> Pid ! {Tag, Answer}.

%%% In a keeper

-spec keep(service()) -> ok.
keep(Service) ->
    group_leader(whereis(init), self()),
    process_flag(trap_exit, true),
    try
        start(Service)
    catch
        _:Reason:Stacktrace ->
            clause_without_otp:has_otp() orelse clause_without_otp:fatal("a service could not start", Service),
            Report = io_lib:format("clause-vm: ~w could not start: ~0tp in ~0tp", [Service, Reason, Stacktrace]),
            erlang:halt(lists:flatten(Report), [{flush, false}])
    end,
    ?MODULE:mark_started(Service),
    init ! {service_started, Service},
    case Service of
        kernel -> watch_applications(whereis(application_controller));
        standard_error -> watch_device(monitor(process, standard_error));
        _ -> ok
    end.

%% Like OTP's supervisor of this name, the keeper lasts as long as the device does.
watch_device(Monitor) ->
    receive
        {'DOWN', Monitor, process, _, _} -> ok;
        _ -> watch_device(Monitor)
    end.

%% Logger and the application controller need each other, so they start together.
start(kernel) ->
    {ok, _} = logger_server:start_link(),
    case application_controller:start(clause_application:specification(kernel)) of
        {ok, _} -> ok;
        Mistake -> erlang:halt("clause-vm: " ++ unquoted(Mistake), [{flush, false}])
    end,
    ok = application:load(stdlib),
    ok = application:start_boot(kernel, permanent),
    ok = application:start_boot(stdlib, permanent);
start(global) ->
    supervise(global_name_server, {global, start_link, []});
start(global_group) ->
    _ = ensure(global),
    supervise(global_group, {global_group, start_link, []});
start(rex) ->
    supervise(rex, {rpc, start_link, []});
start(erl_signal_server) ->
    supervise(erl_signal_server, {gen_event, start_link, [{local, erl_signal_server}]}),
    ok = gen_event:add_handler(erl_signal_server, erl_signal_handler, []);
start(file_server_2) ->
    supervise(file_server_2, {file_server, start_link, []});
start(kernel_refc) ->
    supervise(kernel_refc, {kernel_refc, start_link, []});
start(inet_db) ->
    supervise(inet_db, {inet_db, start_link, []});
start(socket_registry) ->
    await_name(socket_registry, spawn(socket_registry, start, []));
start(code_server) ->
    true = register(code_server, spawn(clause_code_server, run, []));
start(standard_error) ->
    true = register(standard_error_sup, self()),
    clause_stdio:start_named(standard_error).

%% For a process that registers itself, and tells nobody.
await_name(Name, Pid) ->
    case process_info(Pid, registered_name) of
        {registered_name, Name} ->
            ok;
        [] ->
            erlang:yield(),
            await_name(Name, Pid)
    end.

%% The controller describes a mistake in the configuration as text, or as the printed form of that text.
unquoted(Text) ->
    case erl_scan:string(Text) of
        {ok, [{string, _, Inner}], _} -> Inner;
        _ -> Text
    end.

supervise(Id, Start) ->
    %% A keeper has init for its group leader, so ensure/1 would take it for part of a kernel that is starting.
    ?MODULE:mark_wanted(kernel),
    ready = await(kernel, false),
    {ok, _} = add_to_kernel(kernel_sup, #{id => Id, start => Start, shutdown => 2000}).

%% The controller ends when a permanent application does, and takes the system with it.
watch_applications(Controller) ->
    receive
        stop_applications ->
            exit(Controller, shutdown),
            receive
                {'EXIT', Controller, _} -> ok
            end;
        {'EXIT', Controller, Reason} ->
            clause_exit:fatal("the application controller ended", readable(Reason));
        _ ->
            watch_applications(Controller)
    end.

%% The controller has turned its reason into text.
readable(Reason) ->
    case io_lib:printable_list(Reason) of
        true -> unicode:characters_to_binary(Reason);
        false -> Reason
    end.

%%% Builtins

-spec pending_for_module(module()) -> service() | none.
pending_for_module(_Module) -> erlang:nif_error(undefined).

-spec pending_for_name(atom()) -> service() | none.
pending_for_name(_Name) -> erlang:nif_error(undefined).

-spec is_started(service()) -> boolean().
is_started(_Service) -> erlang:nif_error(undefined).

%% Whether it has started, or some process is waiting for it to.
-spec is_wanted(service()) -> boolean().
is_wanted(_Service) -> erlang:nif_error(undefined).

-spec mark_wanted(service()) -> ok.
mark_wanted(_Service) -> erlang:nif_error(undefined).

-spec mark_started(service()) -> ok.
mark_started(_Service) -> erlang:nif_error(undefined).

-spec call_early(module(), atom(), list()) -> term().
call_early(_Module, _Function, _Arguments) -> erlang:nif_error(undefined).
