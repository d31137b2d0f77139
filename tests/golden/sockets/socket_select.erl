%% With nowait, the module socket sends a notice when a call is worth repeating, or can never finish.
-module(socket_select).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    {Client, Server} = pair(),
    {select, {select_info, recv, First}} = socket:recv(Server, 0, nowait),
    ok = socket:send(Client, <<"abc">>),
    ?SHOW("notice", notice(Server, First)),
    {select, {Waiting, Part}} = socket:recv(Server, 5, nowait),
    ?SHOW("part", Part),
    ?SHOW("cancel", {socket:cancel(Server, Waiting), element(1, socket:cancel(Server, Waiting))}),
    turn_passes_on(Client, Server),
    Own = make_ref(),
    {select, {select_info, recv, Own}} = socket:recv(Server, 0, Own),
    Monitor = socket:monitor(Server),
    spawn(fun() -> socket:close(Server) end),
    ?SHOW("closed by another", notice(Server, Own)),
    ?SHOW("monitor", receive {'DOWN', Monitor, socket, Server, Reason} -> Reason end),
    owner_closes(Client),
    ?SHOW("left", socket:which_sockets()),
    ?SHOW("mailbox", process_info(self(), messages)).

%% The first reader dies after its notice, without reading.
turn_passes_on(Client, Server) ->
    Parent = self(),
    spawn(fun() ->
        {select, {select_info, recv, Handle}} = socket:recv(Server, 0, nowait),
        Parent ! waiting,
        notice(Server, Handle)
    end),
    receive waiting -> ok end,
    {select, {select_info, recv, Second}} = socket:recv(Server, 0, nowait),
    ?SHOW("readers", map_get(num_readers, socket:info(Server))),
    ok = socket:send(Client, <<"d">>),
    ?SHOW("next in line", {notice(Server, Second), socket:recv(Server, 0, nowait)}).

owner_closes(Socket) ->
    Heir = spawn(fun() -> receive stop -> ok end end),
    ok = socket:setopt(Socket, {otp, controlling_process}, Heir),
    ?SHOW("not the owner", socket:setopt(Socket, {otp, controlling_process}, self())),
    Monitor = socket:monitor(Socket),
    Heir ! stop,
    ?SHOW("owner ends", receive {'DOWN', Monitor, socket, Socket, Reason} -> {Reason, socket:sockname(Socket)} end).

notice(Socket, Handle) ->
    receive
        {'$socket', Socket, select, Handle} -> select;
        {'$socket', Socket, abort, {Handle, Reason}} -> {abort, Reason}
    end.

pair() ->
    {ok, Listener} = socket:open(inet, stream, tcp),
    ok = socket:bind(Listener, loopback),
    ok = socket:listen(Listener),
    {ok, Address} = socket:sockname(Listener),
    {ok, Client} = socket:open(inet, stream, tcp),
    ok = socket:connect(Client, Address),
    {ok, Server} = socket:accept(Listener),
    ok = socket:close(Listener),
    {Client, Server}.
