%% A module that only shares the name of one of OTP's has no fast paths.
-module(replaced_module).
-export([main/1]).

main([]) ->
    io:format("~s~n", [base64:encode(<<"abc">>)]),
    Forms = [{attribute, 1, module, base64}, {attribute, 1, export, [{encode, 1}]},
             {function, 1, encode, 1, [{clause, 1, [{var, 1, '_'}], [], [{atom, 1, mocked}]}]}],
    {ok, base64, Beam} = compile:forms(Forms),
    code:unstick_mod(base64),
    {module, base64} = code:load_binary(base64, "mock", Beam),
    io:format("~s~n", [base64:encode(<<"abc">>)]).
