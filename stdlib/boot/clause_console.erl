%% stdlib/boot/clause_console.erl: what erl's flags make of standard input. Runs in the process that boots.
-module(clause_console).

-export([start/1]).

-spec start(shell | oldshell | noshell | noinput | nouser | {user, module()}) -> ok.
start(Kind) when Kind =:= shell; Kind =:= oldshell ->
    _ = shell:start(),
    ok;
start({user, Module}) ->
    _ = Module:start(),
    ok;
start(noinput) ->
    clause_stdio:read_through(spawn(fun() -> receive after infinity -> ok end end));
start(Kind) when Kind =:= noshell; Kind =:= nouser ->
    ok.
