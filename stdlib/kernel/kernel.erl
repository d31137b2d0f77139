%% stdlib/kernel/kernel.erl: the kernel application. Its supervisors start nearly empty; clause_services and OTP's
%% libraries add each child when it is first needed.
-module(kernel).
-behaviour(application).
-behaviour(supervisor).

-export([start/2, stop/1, config_change/3, init/1]).

-spec start(application:start_type(), []) -> {ok, pid()}.
start(_Type, []) ->
    ok = logger:internal_init_logger(),
    ok = clause_parameters:fix_command_shell(),
    ok = clause_resolver:choose_backend(),
    {ok, Supervisor} = supervisor:start_link({local, kernel_sup}, ?MODULE, top),
    ok = logger:add_handlers(kernel),
    {ok, Supervisor}.

%% A shell cannot outlive kernel, and its driver would report its end as an error.
-spec stop(term()) -> ok.
stop(_State) ->
    Driver = whereis(user_drv),
    _ = is_pid(Driver) andalso exit(Driver, kill),
    ok.

%% For a release upgrade. Two services keep a copy of their parameter; the others read theirs when they use it.
-spec config_change([{atom(), term()}], [{atom(), term()}], [atom()]) -> ok.
config_change(Changed, New, Removed) ->
    _ = [gen_server:call(dist_ac, {distribution_changed, Value}, infinity) || {distributed, Value} <- Changed],
    _ = [
        logger:error("The parameter distributed cannot be added or removed while the system runs")
     || lists:keymember(distributed, 1, New) orelse lists:member(distributed, Removed)
    ],
    _ = [global_group:global_groups_changed(Groups) || {global_groups, Groups} <- Changed],
    _ = [global_group:global_groups_added(Groups) || {global_groups, Groups} <- New],
    _ = [global_group:global_groups_removed(true) || lists:member(global_groups, Removed)],
    ok.

-spec init(top | safe) -> {ok, {supervisor:sup_flags(), [supervisor:child_spec()]}}.
init(top) ->
    Children = [
        supervisor(logger_sup, {logger_sup, start_link, []}),
        supervisor(kernel_safe_sup, {supervisor, start_link, [{local, kernel_safe_sup}, ?MODULE, safe]})
    ],
    {ok, {#{strategy => one_for_all, intensity => 0, period => 1}, Children}};
init(safe) ->
    {ok, {#{strategy => one_for_one, intensity => 4, period => 3600}, []}}.

supervisor(Id, Start) -> #{id => Id, start => Start, type => supervisor}.
