%% A purge asks every process, also when only one may be asked at a time.
-module(outstanding_requests).
-export([main/1]).

main(_) ->
    Usual = erlang:system_flag(outstanding_system_requests_limit, 1),
    io:format("~w~n", [erlang:system_info(outstanding_system_requests_limit)]),
    Parent = self(),
    Forms = [{attribute, 1, module, waiter}, {attribute, 1, export, [{wait, 1}]},
             form("wait(Parent) -> Parent ! waiting, receive stop -> ok end.")],
    {ok, waiter, Beam} = compile:forms(Forms),
    {module, waiter} = code:load_binary(waiter, "waiter", Beam),
    Monitors = [element(2, spawn_monitor(waiter, wait, [Parent])) || _ <- lists:seq(1, 50)],
    [receive waiting -> ok end || _ <- Monitors],
    true = code:delete(waiter),
    io:format("~w~n", [code:purge(waiter)]),
    io:format("~w~n", [lists:usort([receive {'DOWN', Monitor, _, _, Why} -> Why end || Monitor <- Monitors])]),
    io:format("~w~n", [erlang:system_flag(outstanding_system_requests_limit, Usual)]),
    [io:format("~w~n", [try erlang:system_flag(outstanding_system_requests_limit, Bad) catch error:Why -> Why end])
     || Bad <- [0, 1 bsl 27, many]].

form(Text) ->
    {ok, Tokens, _} = erl_scan:string(Text),
    {ok, Form} = erl_parse:parse_form(Tokens),
    Form.
