%% stdlib/kernel/erl_signal_handler.erl: the default handler of erl_signal_server, which programs replace by this name.
-module(erl_signal_handler).
-behaviour(gen_event).

-export([start/0, init/1, handle_event/2, handle_call/2, handle_info/2]).

-spec start() -> ok | term().
start() -> gen_event:add_handler(erl_signal_server, ?MODULE, []).

-spec init(term()) -> {ok, none}.
init(_) -> {ok, none}.

-spec handle_event(term(), none) -> {ok, none}.
handle_event(sigterm, State) ->
    clause_exit:begin_stop(sigterm),
    _ = clause_exit:is_service() andalso error_logger:info_msg("SIGTERM received - shutting down~n"),
    ok = init:stop(),
    {ok, State};
handle_event(sigusr1, _) ->
    erlang:halt("Received SIGUSR1");
handle_event(sigquit, State) ->
    %% Otherwise the VM has listed its processes, and goes on.
    clause_exit:was_asked_for(sigquit) andalso erlang:halt(),
    {ok, State};
handle_event(_, State) ->
    {ok, State}.

-spec handle_call(term(), none) -> {ok, ok, none}.
handle_call(_, State) -> {ok, ok, State}.

-spec handle_info(term(), none) -> {ok, none}.
handle_info(_, State) -> {ok, State}.
