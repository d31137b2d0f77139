%% stdlib/io/clause_stdio.erl: the I/O servers `user` (the default group leader) and `standard_error`.
%%
%% Each prints for itself. `user` passes requests for input on to clause_stdin, so that a waiting reader never holds up
%% output. This module is on the path of every program's start, so it calls others only when it must.
-module(clause_stdio).

-export([start/0, start_named/1, serve/1, read_through/1, hold_port/0, step_aside/0, put_chars/4]).
-export([print/2, print_formatted/3, await_written/1, is_terminal/1, window_size/1, set_terminal_mode/2]).

-define(STDIN, 0).
-define(STDOUT, 1).
-define(STDERR, 2).

-type encoding() :: latin1 | unicode.
-type printed() :: ok | {error, file:posix()}.

-record(device, {descriptor :: ?STDOUT | ?STDERR,
                 encoding = unicode :: encoding(),
                 binary = false :: boolean(),
                 adds_returns = false :: boolean(),
                 log = none :: clause_io_log:level(),
                 %% Options that concern a line editor, which these servers are not. They are only remembered.
                 inert = [] :: [{atom(), term()}],
                 reader :: pid() | undefined}).

-spec start() -> pid().
start() ->
    start_named(user).

-spec start_named(user | standard_error) -> pid().
start_named(Name) ->
    Descriptor = case Name of
                     user -> ?STDOUT;
                     standard_error -> ?STDERR
                 end,
    Server = spawn(?MODULE, serve, [Descriptor]),
    try register(Name, Server) of
        true -> Server
    catch
        error:badarg ->
            exit(Server, kill),
            whereis(Name)
    end.

-spec serve(?STDOUT | ?STDERR) -> no_return().
serve(Descriptor) ->
    loop(#device{descriptor = Descriptor}).

%% On OTP 25, tools that want a shell in place of `user` end it by closing the one port that it is linked to.
-spec hold_port() -> ok.
hold_port() ->
    user ! hold_port,
    ok.

%% Has `user`, if it is still this module's, give up its name, and pass requests on to whoever takes that.
-spec step_aside() -> encoding().
step_aside() ->
    User = whereis(user),
    case is_pid(User) andalso process_info(User, initial_call) of
        {initial_call, {?MODULE, serve, 1}} ->
            Tag = make_ref(),
            User ! {step_aside, self(), Tag},
            receive
                {Tag, Encoding} -> Encoding
            end;
        _ ->
            unicode
    end.

%% Has `user` pass requests for input on to another process, which must do what clause_stdin does.
-spec read_through(pid()) -> ok.
read_through(Reader) ->
    user ! {read_through, Reader},
    ok.

loop(#device{descriptor = Descriptor, encoding = Encoding, log = Log} = Device) ->
    receive
        {io_request, From, Tag, {put_chars, Given, Chars}}
          when is_pid(From), not Device#device.adds_returns, Log =:= none ->
            From ! {io_reply, Tag, put_chars(Descriptor, Chars, Given, Encoding)},
            loop(Device);
        {io_request, From, Tag, Request} = Message when is_pid(From) ->
            _ = Log =:= none orelse clause_io_log:request(Message, Log, name(Descriptor)),
            case Descriptor =:= ?STDOUT andalso needs_input(Request) of
                true ->
                    loop(pass_on(Message, Device));
                false ->
                    {Reply, Next} = request(Request, Device),
                    From ! {io_reply, Tag, Reply},
                    loop(Next)
            end;
        {read_through, Reader} when is_pid(Reader) ->
            loop(configure_reader(Device#device{reader = Reader}));
        {clause_stdin, not_unicode} ->
            loop(share_encoding(Device, Device#device{encoding = latin1}));
        hold_port ->
            process_flag(trap_exit, true),
            _ = clause_terminal_port:open_to(self()),
            loop(Device);
        {'EXIT', Port, _} when is_port(Port) ->
            unregister(user),
            relay(Device);
        {step_aside, _, _} = Message ->
            unregister(user),
            relay(relayed(Message, Device));
        _ ->
            loop(Device)
    end.

name(?STDOUT) -> user;
name(?STDERR) -> standard_error.

%% This process stays the group leader of all that had it for one.
relay(Device) ->
    receive
        Message -> relay(relayed(Message, Device))
    end.

relayed({io_request, From, Tag, Request} = Message, Device) when is_pid(From) ->
    _ = case {whereis(user), needs_input(Request)} of
            {undefined, true} -> erlang:send_after(10, self(), Message);
            {undefined, false} -> From ! {io_reply, Tag, element(1, request(Request, Device))};
            {User, _} -> User ! Message
        end,
    Device;
relayed({step_aside, From, Tag}, Device) ->
    From ! {Tag, Device#device.encoding},
    Device;
relayed(_, Device) ->
    Device.

needs_input({requests, [Request | Rest]}) ->
    needs_input(Request) orelse needs_input({requests, Rest});
needs_input(Request) ->
    is_tuple(Request) andalso tuple_size(Request) > 1 andalso is_input(element(1, Request)).

is_input(Kind) ->
    Kind =:= get_line orelse Kind =:= get_chars orelse Kind =:= get_until orelse Kind =:= get_password.

pass_on({io_request, From, Tag, {requests, Requests}}, Device) ->
    Server = self(),
    Ask = fun(Request, _) -> {io:request(Server, Request), none} end,
    spawn(fun() -> From ! {io_reply, Tag, element(1, clause_io_protocol:requests(Requests, Ask, none))} end),
    Device;
pass_on(Message, #device{reader = undefined} = Device) ->
    pass_on(Message, configure_reader(Device#device{reader = clause_stdin:start()}));
pass_on(Message, #device{reader = Reader} = Device) ->
    Reader ! Message,
    Device.

configure_reader(#device{reader = undefined} = Device) ->
    Device;
configure_reader(#device{reader = Reader, binary = Binary, encoding = Encoding} = Device) ->
    clause_stdin:configure(Reader, Binary, Encoding),
    Device.

%% The encoding is the terminal's, so standard_error follows a change of user's.
share_encoding(#device{descriptor = ?STDOUT, encoding = Old}, #device{encoding = New} = Changed) when New =/= Old ->
    _ = io:setopts(standard_error, [{encoding, New}]),
    Changed;
share_encoding(_Device, Changed) ->
    Changed.

request({put_chars, Given, Chars}, #device{adds_returns = true, encoding = Encoding} = Device) ->
    case encode(Chars, Given, Encoding) of
        Bytes when is_binary(Bytes) ->
            {?MODULE:print(?STDERR, binary:replace(Bytes, <<"\n">>, <<"\r\n">>, [global])), Device};
        _ ->
            {{error, put_chars}, Device}
    end;
request({put_chars, Given, Chars}, #device{descriptor = Descriptor, encoding = Encoding} = Device) ->
    {put_chars(Descriptor, Chars, Given, Encoding), Device};
request({put_chars, unicode, io_lib, Function, [Format, Arguments]}, #device{encoding = unicode} = Device)
  when Function =:= format orelse Function =:= fwrite, not Device#device.adds_returns ->
    case ?MODULE:print_formatted(Device#device.descriptor, Format, Arguments) of
        unsupported -> put_result(unicode, io_lib, Function, [Format, Arguments], Device);
        Printed -> {Printed, Device}
    end;
request({put_chars, Given, Module, Function, Arguments}, Device) ->
    put_result(Given, Module, Function, Arguments, Device);
request({put_chars, Chars}, Device) ->
    request({put_chars, latin1, Chars}, Device);
request({put_chars, Module, Function, Arguments}, Device) ->
    put_result(latin1, Module, Function, Arguments, Device);
request({put_ansi, Options, Code}, #device{descriptor = ?STDOUT} = Device) when length(Options) >= 0 ->
    Enabled = ?MODULE:is_terminal(?STDOUT) andalso prim_tty:tigetstr("sgr0") =/= false,
    Arguments = [[Code], [], [{reset, false} | Options] ++ [{enabled, Enabled}]],
    case put_result(unicode, io_ansi, format, Arguments, Device) of
        {{error, format}, _} -> {{error, {put_ansi, unicode, Code}}, Device};
        Printed -> Printed
    end;
request({requests, Requests}, Device) ->
    clause_io_protocol:requests(Requests, fun request/2, Device);
request(getopts, Device) ->
    {options(Device), Device};
request({setopts, Options}, Device) ->
    try set_options(Options, Device) of
        Changed -> {ok, configure_reader(share_encoding(Device, Changed))}
    catch
        error:function_clause -> {{error, enotsup}, Device}
    end;
request({get_geometry, What}, Device) ->
    case {What, ?MODULE:window_size(Device#device.descriptor)} of
        {columns, {ok, {Columns, _}}} -> {Columns, Device};
        {rows, {ok, {_, Rows}}} -> {Rows, Device};
        _ -> {{error, enotsup}, Device}
    end;
request(_, #device{descriptor = ?STDOUT} = Device) ->
    {{error, request}, Device};
request(Request, Device) ->
    {{error, {request, Request}}, Device}.

put_result(Given, Module, Function, Arguments, Device) ->
    try apply(Module, Function, Arguments) of
        Chars -> request({put_chars, Given, Chars}, Device)
    catch
        _:_ -> {{error, Function}, Device}
    end.

%% Prints characters that are in the encoding `Given`, and returns the reply to that request.
-spec put_chars(?STDOUT | ?STDERR, term(), term(), encoding()) -> ok | {error, term()}.
put_chars(Descriptor, Chars, Given, Encoding) ->
    case encode(Chars, Given, Encoding) of
        Bytes when is_binary(Bytes) -> ?MODULE:print(Descriptor, Bytes);
        _ when Descriptor =:= ?STDERR -> {error, put_chars};
        _ -> {error, {put_chars, Given, Chars}}
    end.

encode(Bytes, latin1, latin1) when is_binary(Bytes) ->
    Bytes;
encode(Chars, Given, Encoding) ->
    try unicode:characters_to_binary(Chars, Given) of
        Text when is_binary(Text), Encoding =:= latin1 -> << <<(to_latin1(Char))/binary>> || <<Char/utf8>> <= Text >>;
        Result -> Result
    catch
        error:_ -> error
    end.

to_latin1(Char) when Char < 256 -> <<Char>>;
to_latin1(Char) -> <<"\\x{", (integer_to_binary(Char, 16))/binary, "}">>.

options(#device{descriptor = ?STDERR, encoding = Encoding} = Device) ->
    [{encoding, Encoding}, {onlcr, Device#device.adds_returns}, {log, Device#device.log},
     {terminal, ?MODULE:is_terminal(?STDERR)}];
options(#device{encoding = Encoding, binary = Binary} = Device) ->
    [inert(expand_fun, false, Device), inert(echo, false, Device), inert(line_history, false, Device),
     {log, Device#device.log}, {binary, Binary}, {encoding, Encoding},
     {terminal, ?MODULE:is_terminal(?STDOUT)}, {stdout, ?MODULE:is_terminal(?STDOUT)},
     {stderr, ?MODULE:is_terminal(?STDERR)}, {stdin, ?MODULE:is_terminal(?STDIN)}].

inert(Name, Default, #device{inert = Options}) ->
    {Name, proplists:get_value(Name, Options, Default)}.

%% From the last to the first, because the first mention of an option counts.
set_options([Option | Rest], Device) -> set_option(Option, set_options(Rest, Device));
set_options([], Device) -> Device.

set_option(Encoding, Device) when Encoding =:= unicode; Encoding =:= utf8; Encoding =:= latin1 ->
    set_option({encoding, Encoding}, Device);
set_option(Flag, Device) when is_atom(Flag) ->
    set_option({Flag, true}, Device);
set_option({encoding, latin1}, Device) ->
    Device#device{encoding = latin1};
set_option({encoding, Encoding}, Device) when Encoding =:= unicode; Encoding =:= utf8 ->
    Device#device{encoding = unicode};
set_option({binary, Flag}, #device{descriptor = ?STDOUT} = Device) when is_boolean(Flag) ->
    Device#device{binary = Flag};
set_option({list, Flag}, #device{descriptor = ?STDOUT} = Device) when is_boolean(Flag) ->
    Device#device{binary = not Flag};
set_option({onlcr, Flag}, #device{descriptor = ?STDERR} = Device) when is_boolean(Flag) ->
    Device#device{adds_returns = Flag};
set_option({log, Level}, Device) when Level =:= none; Level =:= input; Level =:= output; Level =:= all ->
    Device#device{log = Level};
set_option({Name, Value} = Option, #device{descriptor = Descriptor, inert = Options} = Device)
  when Descriptor =:= ?STDOUT, is_boolean(Value), Name =:= echo orelse Name =:= line_history;
       Descriptor =:= ?STDOUT, Name =:= expand_fun, is_function(Value) ->
    Device#device{inert = lists:keystore(Name, 1, Options, Option)}.

%%% Builtins

%% Waits only while much earlier output is unwritten. An error is that with which earlier output was lost.
-spec print(?STDOUT | ?STDERR, binary()) -> printed().
print(_Descriptor, _Bytes) -> erlang:nif_error(undefined).

%% Prints what io_lib:format/2 would give, as UTF-8, if the format is one of the plain ones.
-spec print_formatted(?STDOUT | ?STDERR, term(), term()) -> printed() | unsupported.
print_formatted(_Descriptor, _Format, _Arguments) -> erlang:nif_error(undefined).

%% Returns once all that has been printed is out.
-spec await_written(?STDOUT | ?STDERR) -> ok.
await_written(_Descriptor) -> erlang:nif_error(undefined).

-spec is_terminal(?STDIN..?STDERR) -> boolean().
is_terminal(_Descriptor) -> erlang:nif_error(undefined).

-spec window_size(?STDIN..?STDERR) -> {ok, {Columns :: pos_integer(), Rows :: pos_integer()}} | {error, enotsup}.
window_size(_Descriptor) -> erlang:nif_error(undefined).

%% With ReadsInterrupt, Ctrl-C is a key like any other. However the VM ends, the terminal is left as it was found.
-spec set_terminal_mode(lines | hidden_lines | keys | raw, ReadsInterrupt :: boolean()) -> ok | {error, file:posix()}.
set_terminal_mode(_Mode, _ReadsInterrupt) -> erlang:nif_error(undefined).
