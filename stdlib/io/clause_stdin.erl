%% stdlib/io/clause_stdin.erl: the one server that reads standard input. `user` starts it for the first request to read,
%% and passes such requests on to it. It reads only when a request needs more, so its memory is bounded by the request.
-module(clause_stdin).

-export([start/0, configure/3]).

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

init(User) ->
    File = clause_file:standard_input(),
    Fetch = fun(Wanted) -> clause_file:read_some(File, Wanted) end,
    loop(User, clause_io_protocol:new_input(Fetch, fun prompt/2)).

loop(User, Input) ->
    receive
        {io_request, From, Tag, Request} when is_pid(From) ->
            {_, Reply, Next} = clause_io_protocol:read(Request, Input),
            _ = clause_io_protocol:encoding(Next) =:= clause_io_protocol:encoding(Input)
                orelse (User ! {?MODULE, not_unicode}),
            From ! {io_reply, Tag, Reply},
            loop(User, Next);
        {configure, Binary, Encoding} ->
            loop(User, clause_io_protocol:configure(Binary, Encoding, Input));
        _ ->
            loop(User, Input)
    end.

prompt(Prompt, Encoding) ->
    clause_stdio:put_chars(1, io_lib:format_prompt(Prompt, Encoding), unicode, Encoding).
