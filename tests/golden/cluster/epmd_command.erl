%% The command epmd serves OTP's nodes and answers questions. Requests that are damaged, or never finished, do no harm.
-module(epmd_command).
-export([main/1]).

main(_) ->
    Stalled = connect(),
    ok = gen_tcp:send(Stalled, <<0, 9, $z>>),
    [io:format("~w: ~w~n", [Request, ask(Request)]) || Request <- [<<"zabsent">>, <<"?">>]],
    <<$w, 0, _Port:16, $M, 0, _Versions:32, 3:16, Name:3/binary, _/binary>> = ask(<<"ztwo">>),
    io:format("found ~s~n", [Name]).

connect() ->
    {ok, Socket} = gen_tcp:connect({127, 0, 0, 1}, list_to_integer(os:getenv("ERL_EPMD_PORT")), [binary, {active, false}]),
    Socket.

ask(Request) ->
    Socket = connect(),
    ok = gen_tcp:send(Socket, <<(byte_size(Request)):16, Request/binary>>),
    case gen_tcp:recv(Socket, 0) of
        {ok, Answer} -> Answer;
        {error, Reason} -> Reason
    end.
