%% With +sbwt none, a stream of small writes from another program arrives whole and in order, timers fire meanwhile,
%% and requests after it are answered. Pauses of several lengths make schedulers and the I/O thread swap roles.
-module(trickle_without_spinning).
-export([main/1]).

-define(PIECES, 3000).
-define(OPTIONS, [binary, {ip, loopback}, {nodelay, true}, {packet, 4}]).

main(["server"]) ->
    {ok, Listener} = gen_tcp:listen(0, [{active, true} | ?OPTIONS]),
    {ok, Port} = inet:port(Listener),
    ok = file:write_file("port.new", integer_to_list(Port)),
    ok = file:rename("port.new", "port"),
    {ok, Socket} = gen_tcp:accept(Listener),
    {ok, _} = timer:send_interval(3, tick),
    io:format("~p~n", [serve(Socket, 0, no_tick)]);
main(["client", Port]) ->
    {ok, Socket} = gen_tcp:connect({127, 0, 0, 1}, list_to_integer(Port), [{active, false} | ?OPTIONS]),
    lists:foreach(fun(Number) -> send_piece(Socket, Number) end, lists:seq(1, ?PIECES)),
    ok = gen_tcp:close(Socket).

send_piece(Socket, Number) ->
    ok = gen_tcp:send(Socket, <<Number:32>>),
    pause_until(erlang:monotonic_time(microsecond) + pause_after(Number)),
    case wants_answer(Number) of
        true -> {ok, <<Number:32>>} = gen_tcp:recv(Socket, 0);
        false -> ok
    end.

pause_after(Number) when Number rem 250 =:= 0 -> 4000;
pause_after(Number) -> Number rem 7 * 20.

pause_until(Time) -> erlang:monotonic_time(microsecond) >= Time orelse pause_until(Time).

wants_answer(Number) -> Number rem 400 < 10.

serve(Socket, Last, Ticks) ->
    receive
        {tcp, Socket, <<Number:32>> = Piece} ->
            Number = Last + 1,
            wants_answer(Number) andalso gen_tcp:send(Socket, Piece),
            serve(Socket, Number, Ticks);
        tick ->
            serve(Socket, Last, ticked);
        {tcp_closed, Socket} ->
            {Last, Ticks}
    end.
