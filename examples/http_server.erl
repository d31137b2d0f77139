%% An HTTP/1.1 server with a process for each connection. It greets a GET and echoes the body of a POST.
%%
%%     tools/run examples/http_server.erl 8080 &
%%     curl http://127.0.0.1:8080/world
%%
%% It listens on the loopback interface only. Port 0 picks a free one.
-module(http_server).
-export([main/1]).

-define(ACCEPTORS, 4).
-define(IDLE_MILLISECONDS, 60000).
-define(LARGEST_BODY, 1048576).

-record(request, {method, target, keep_alive, length = 0}).

-spec main([string()]) -> no_return().
main([]) ->
    main(["8080"]);
main([Port]) ->
    {ok, Listener} = gen_tcp:listen(list_to_integer(Port), [
        binary, {ip, loopback}, {packet, http_bin}, {active, false}, {reuseaddr, true}, {nodelay, true},
        {backlog, 4096}, {send_timeout, ?IDLE_MILLISECONDS}, {send_timeout_close, true}
    ]),
    {ok, Chosen} = inet:port(Listener),
    io:format("listening on http://127.0.0.1:~b~n", [Chosen]),
    lists:foreach(fun(_) -> start_acceptor(Listener) end, lists:seq(1, ?ACCEPTORS)),
    receive after infinity -> halt() end.

%% An acceptor starts its successor and keeps the connection, so no socket changes hands.
start_acceptor(Listener) ->
    spawn(fun() ->
        Accepted = gen_tcp:accept(Listener),
        case Accepted of
            {ok, Socket} -> start_acceptor(Listener), serve(Socket);
            {error, closed} -> ok;
            {error, _OutOfDescriptors} -> timer:sleep(100), start_acceptor(Listener)
        end
    end).

%% The socket closes with this process.
serve(Socket) ->
    case read_request(Socket) of
        #request{keep_alive = KeepAlive} = Request ->
            respond(Socket, answer(Request, read_body(Socket, Request))) =:= ok andalso KeepAlive andalso serve(Socket);
        malformed ->
            respond(Socket, {"400 Bad Request", <<>>});
        closed ->
            ok
    end.

read_request(Socket) ->
    case gen_tcp:recv(Socket, 0, ?IDLE_MILLISECONDS) of
        {ok, {http_request, Method, {abs_path, Target}, Version}} ->
            read_headers(Socket, #request{method = Method, target = Target, keep_alive = Version >= {1, 1}});
        {ok, _} -> malformed;
        {error, _} -> closed
    end.

read_headers(_, malformed) ->
    malformed;
read_headers(Socket, Request) ->
    case gen_tcp:recv(Socket, 0, ?IDLE_MILLISECONDS) of
        {ok, {http_header, _, Name, _, Value}} -> read_headers(Socket, note_header(Name, Value, Request));
        {ok, http_eoh} -> Request;
        {ok, _} -> malformed;
        {error, _} -> closed
    end.

note_header('Content-Length', Value, Request) ->
    case string:to_integer(Value) of
        {Length, <<>>} when Length >= 0, Length =< ?LARGEST_BODY -> Request#request{length = Length};
        _ -> malformed
    end;
note_header('Connection', Value, #request{keep_alive = KeepAlive} = Request) ->
    Request#request{keep_alive = KeepAlive andalso string:lowercase(Value) =/= <<"close">>};
note_header('Transfer-Encoding', _, _) ->
    malformed;
note_header(_, _, Request) ->
    Request.

read_body(_, #request{length = 0}) ->
    {ok, <<>>};
read_body(Socket, #request{length = Length}) ->
    ok = inet:setopts(Socket, [{packet, raw}]),
    Body = gen_tcp:recv(Socket, Length, ?IDLE_MILLISECONDS),
    ok = inet:setopts(Socket, [{packet, http_bin}]),
    Body.

answer(_, {error, _}) -> exit(normal);
answer(#request{method = 'GET', target = Target}, _) -> {"200 OK", [<<"Hello, ">>, Target, $\n]};
answer(#request{method = 'POST'}, {ok, Body}) -> {"200 OK", Body};
answer(_, _) -> {"501 Not Implemented", <<>>}.

respond(Socket, {Status, Body}) ->
    Length = integer_to_binary(iolist_size(Body)),
    Head = [<<"HTTP/1.1 ">>, Status, <<"\r\nContent-Type: text/plain\r\nContent-Length: ">>, Length, <<"\r\n\r\n">>],
    gen_tcp:send(Socket, [Head, Body]).
