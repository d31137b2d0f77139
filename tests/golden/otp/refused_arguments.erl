%% otp: 29
%% Arguments on which the generator of builtin calls found Clause and OTP to differ.
-module(refused_arguments).
-export([main/1]).

main(_) ->
    [show(fun() -> erlang:decode_packet(http, Bytes, [{line_length, 5} | Options]) end)
     || Bytes <- [<<"GET / HTTP/1.0\r\n">>, <<"GET / HT">>], Options <- [[], [{packet_size, 100}], [{packet_size, 7}]]],
    show(fun() -> element(1, ets:test_ms({key}, [])) end),
    show(fun() -> spawn_opt(elsewhere, fun(_) -> ok end, []) end),
    [show(fun() -> spawn_link(Fun) end) || Fun <- [fun(_) -> ok end, {erlang, self}]],
    [show(fun() -> re:run("bba", Regex, [global, notempty_atstart]) end) || Regex <- ["", "a*", "|b"]],
    show(fun() -> re:run("a", "a", [{capture, [[]]}]) end),
    show(fun() -> try crypto:hash_xof(shake256, "a", -7) catch error:_ -> refused end end),
    [show(fun() -> crypto:crypto_one_time(aes_128_ecb, <<0:128>>, <<0:128>>, Options) end)
     || Options <- [[{encrypt, true}, {encrypt, false}], [{padding, none}, {padding, zero}]]].

show(Call) ->
    Result = try Call() catch error:{badarg, _, _} -> crypto_badarg; error:Reason -> {raised, Reason} end,
    io:format("~0p~n", [Result]).
