%% Many processes that need kernel's services at once all find them ready, and keep their mailboxes and links.
-module(services_at_first_use).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").
-include("../helpers/processes.hrl").

main(_) ->
    Uses = [
        fun() -> logger:get_handler_config(default) =/= {error, {not_found, default}} end,
        fun() -> application:get_env(kernel, logger_level) =:= {ok, notice} end,
        fun() -> lists:keymember(stdlib, 1, application:which_applications()) end,
        fun() -> global:whereis_name(nobody) =:= undefined end,
        fun() -> logger_std_h:filesync(default) =:= ok end,
        fun() -> code:del_path("no such folder") =:= false end,
        fun() -> rpc:block_call(node(), lists, sum, [[1, 2]]) =:= 3 end,
        fun() -> lists:member(erl_signal_handler, gen_event:which_handlers(erl_signal_server)) end,
        fun() -> io:put_chars(standard_error, "") =:= ok end
        | [fun() -> is_pid(whereis(Name)) end || Name <- [kernel_sup, kernel_safe_sup, global_name_server, init, user]]
    ],
    Monitors = [element(2, spawn_monitor(fun() -> exit(undisturbed(Use)) end)) || _ <- [1, 2, 3], Use <- Uses],
    ?SHOW("at once", lists:usort([down(Monitor) || Monitor <- Monitors])),
    ?SHOW("global", {
        global:register_name(me, self()),
        global:whereis_name(me) =:= self(),
        global:trans({lock, self()}, fun global:registered_names/0),
        global:sync()
    }),
    ?SHOW("pg", begin
        {ok, _} = pg:start(scope),
        {pg:join(scope, group, self()), pg:get_members(scope, group) =:= [self()]}
    end),
    ?SHOW("rpc", {rpc:call(node(), lists, seq, [1, 3]), rpc:call(other@nowhere, lists, seq, [1, 3])}),
    ?SHOW("erpc", {erpc:call(node(), fun() -> 7 end, 5000), rpc:multicall(lists, sum, [[4]])}),
    ?SHOW("timer server", begin
        {ok, _} = timer:apply_after(1, erlang, send, [self(), applied]),
        next()
    end),
    ?SHOW("disk_log", begin
        {ok, log} = disk_log:open([{name, log}, {file, "terms.log"}]),
        ok = disk_log:log_terms(log, [one, {two}]),
        {element(2, disk_log:chunk(log, start)), disk_log:close(log)}
    end),
    ?SHOW("one node", {node(), is_alive(), nodes(), nodes(this), erlang:get_cookie(), net_kernel:connect_node(a@b)}).

undisturbed(Use) ->
    self() ! first,
    {Use(), process_info(self(), [messages, links])}.
