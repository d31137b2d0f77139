%% stdlib/boot/clause_console.erl: what erl's flags make of standard input. Runs in the process that boots.
-module(clause_console).

-export([start/1, never_answer/0]).

-spec start(shell | oldshell | noshell | noinput | nouser | {user, module()}) -> ok.
start(Kind) when Kind =:= shell; Kind =:= oldshell ->
    clause_shell:start(Kind);
start({user, Module}) ->
    clause_shell:start_user(Module);
start(noinput) ->
    clause_stdio:read_through(spawn(?MODULE, never_answer, []));
start(noshell) ->
    %% An open port would keep a seeded run's clock from jumping.
    case erlang:system_info(otp_release) =:= "25" andalso not clause_terminal_port:is_seeded() of
        true -> clause_stdio:hold_port();
        false -> ok
    end;
start(nouser) ->
    ok.

-spec never_answer() -> no_return().
never_answer() ->
    receive
        _ -> never_answer()
    end.
