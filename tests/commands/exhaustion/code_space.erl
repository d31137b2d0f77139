%% Runs a great many functions. Those for which there is no room are interpreted.
-module(code_space).
-export([main/1]).

main(_) ->
    Source = ["-module(made).", "-export([answer/0]).", "answer() -> lists:sum([N * 7 || <<N>> <= <<1, 2, 3>>])."],
    Forms = [element(2, erl_parse:parse_form(element(2, erl_scan:string(Form)))) || Form <- Source],
    {ok, Module, Beam} = compile:forms(Forms),
    {module, _} = code:load_binary(Module, "", Beam),
    io:format("~p~n", [Module:answer()]).
