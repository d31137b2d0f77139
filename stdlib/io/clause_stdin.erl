%% stdlib/io/clause_stdin.erl: the one server that reads standard input. `user` starts it for the first request to read,
%% and passes such requests on to it. It reads only when a request needs more, so its memory is bounded by the request.
-module(clause_stdin).

-export([start/0, configure/3, take_unread/0]).

-spec start() -> pid().
start() ->
    User = self(),
    Server = spawn_link(fun() -> init(User) end),
    _ = whereis(?MODULE) =:= undefined andalso register(?MODULE, Server),
    Server.

-spec configure(pid(), boolean(), latin1 | unicode) -> ok.
configure(Server, Binary, Encoding) ->
    Server ! {configure, Binary, Encoding},
    ok.

%% For the next reader of standard input: what has been read but not asked for. Earlier requests are served first.
-spec take_unread() -> binary().
take_unread() ->
    Monitor = monitor(process, ?MODULE),
    {?MODULE, node()} ! {take_unread, self(), Monitor},
    receive
        {Monitor, Bytes} ->
            demonitor(Monitor, [flush]),
            Bytes;
        {'DOWN', Monitor, process, _, _} ->
            <<>>
    end.

init(User) ->
    File = clause_file:standard_input(),
    Fetch = fun(Wanted) -> clause_file:read_some(File, Wanted) end,
    loop(User, clause_io_protocol:new_input(Fetch, fun prompt/2)).

loop(User, Input) ->
    receive
        {io_request, From, Tag, Request} when is_pid(From) ->
            {_, Reply, Next} = read(Request, Input),
            _ = clause_io_protocol:encoding(Next) =:= clause_io_protocol:encoding(Input)
                orelse (User ! {?MODULE, not_unicode}),
            From ! {io_reply, Tag, Reply},
            loop(User, Next);
        {take_unread, From, Tag} ->
            From ! {Tag, clause_io_protocol:unread(Input)},
            loop(User, element(2, clause_io_protocol:take_back(Input)));
        {configure, Binary, Encoding} ->
            loop(User, clause_io_protocol:configure(Binary, Encoding, Input));
        _ ->
            loop(User, Input)
    end.

read({get_password, Wanted}, Input) ->
    case clause_stdio:set_terminal_mode(hidden_lines, false) of
        ok ->
            {Status, Line, Next} = clause_io_protocol:read({get_line, Wanted, ''}, Input),
            _ = clause_stdio:set_terminal_mode(lines, false),
            {Status, without_newline(Line), Next};
        {error, _} ->
            {ok, {error, enotsup}, Input}
    end;
read(Request, Input) ->
    clause_io_protocol:read(Request, Input).

without_newline(Line) when is_list(Line) -> lists:delete($\n, Line);
without_newline(Line) when is_binary(Line) -> binary:replace(Line, <<"\n">>, <<>>);
without_newline(Other) -> Other.

prompt(Prompt, Encoding) ->
    clause_stdio:put_chars(1, io_lib:format_prompt(Prompt, Encoding), unicode, Encoding).
