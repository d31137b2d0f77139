%% stdlib/socket/gen_tcp.erl: stream sockets, over TCP or in the Unix domain.
-module(gen_tcp).

-export([connect/2, connect/3, connect/4, listen/2, accept/1, accept/2, fdopen/2]).
-export([send/2, recv/2, recv/3, unrecv/2, shutdown/2, close/1, controlling_process/2]).

-export_type([socket/0, option/0, option_name/0, connect_option/0, listen_option/0]).

-type socket() :: inet:socket().
-type option() :: inet:socket_setopt().
-type option_name() :: inet:socket_getopt().
-type connect_option() :: option() | inet:address_family().
-type listen_option() :: option() | inet:address_family().
-type host() :: inet:socket_address() | inet:hostname() | map().
-type opened() :: {ok, socket()} | {error, atom()}.

-spec connect(map(), [connect_option()]) -> opened().
connect(Address, Options) ->
    connect(Address, 0, Options, infinity).

-spec connect(host(), inet:port_number() | atom() | [connect_option()], [connect_option()] | timeout()) -> opened().
connect(Address, Options, Timeout) when is_map(Address), is_list(Options) ->
    connect(Address, 0, Options, Timeout);
connect(Host, Port, Options) ->
    connect(Host, Port, Options, infinity).

-spec connect(host(), inet:port_number() | atom(), [connect_option()], timeout()) -> opened().
connect(Host, Port, Options, Timeout) ->
    Deadline = deadline(Timeout),
    #{family := Family} = Plan = clause_socket_plan:make(Options, none, clause_socket_plan:family(Host)),
    case clause_resolver:endpoints(Host, Port, {tcp, Family}, Timeout) of
        {ok, Addresses} -> connect_to_any(Addresses, Plan, Deadline);
        {error, einval} -> exit(badarg);
        Error -> Error
    end.

connect_to_any([Address | Others], Plan, Deadline) ->
    case connect_to(Address, Plan, Deadline) of
        {error, Reason} when Others =/= [], Reason =/= timeout -> connect_to_any(Others, Plan, Deadline);
        {error, einval} -> exit(badarg);
        Result -> Result
    end.

connect_to(Address, Plan, Deadline) ->
    case clause_socket:open(stream, Plan) of
        {ok, Socket} -> clause_socket:or_close(Socket, clause_socket:connect(Socket, Address, time_left(Deadline)));
        Error -> Error
    end.

deadline(infinity) -> infinity;
deadline(Timeout) when is_integer(Timeout), Timeout >= 0 -> erlang:monotonic_time(millisecond) + Timeout;
deadline(_) -> error(badarg).

time_left(infinity) -> infinity;
time_left(Deadline) -> max(0, Deadline - erlang:monotonic_time(millisecond)).

-spec listen(inet:port_number(), [listen_option()]) -> opened().
listen(Port, Options) ->
    #{backlog := Backlog} = Plan = clause_socket_plan:make(Options, Port, inet),
    case clause_socket:open(stream, Plan) of
        {ok, Socket} -> clause_socket:or_close(Socket, clause_socket:listen(Socket, Backlog));
        Error -> Error
    end.

-spec fdopen(non_neg_integer(), [connect_option()]) -> opened().
fdopen(Descriptor, Options) ->
    clause_socket:open(stream, clause_socket_plan:make([{fd, Descriptor} | Options], none, inet)).

-spec accept(socket()) -> opened().
accept(Listener) ->
    accept(Listener, infinity).

-spec accept(socket(), timeout()) -> opened().
accept(Listener, Timeout) when is_port(Listener) ->
    clause_socket:accept(Listener, Timeout).

-spec send(socket(), iodata()) -> ok | {error, atom()}.
send(Socket, Data) when is_port(Socket) ->
    clause_socket:send(Socket, Data).

-spec recv(socket(), non_neg_integer()) -> {ok, term()} | {error, atom()}.
recv(Socket, Length) ->
    recv(Socket, Length, infinity).

-spec recv(socket(), non_neg_integer(), timeout()) -> {ok, term()} | {error, atom()}.
recv(Socket, Length, Timeout) when is_port(Socket), is_integer(Length), Length >= 0 ->
    clause_socket:recv(Socket, Length, Timeout).

-spec unrecv(socket(), iodata()) -> ok | {error, atom()}.
unrecv(Socket, Data) when is_port(Socket) ->
    clause_socket:put_back(Socket, Data).

-spec shutdown(socket(), read | write | read_write) -> ok | {error, atom()}.
shutdown(Socket, How) when is_port(Socket), (How =:= read orelse How =:= write orelse How =:= read_write) ->
    clause_socket:shut_down(Socket, How =/= write, How =/= read).

-spec close(socket()) -> ok.
close(Socket) ->
    clause_socket:close(Socket).

-spec controlling_process(socket(), pid()) -> ok | {error, atom()}.
controlling_process(Socket, Heir) ->
    clause_socket:hand_over(Socket, Heir).
