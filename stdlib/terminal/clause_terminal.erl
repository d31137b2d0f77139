%% stdlib/terminal/clause_terminal.erl: the server that has standard input and output while OTP's user_drv runs. It
%% reads keys for that driver and draws what it asks for. prim_tty and clause_terminal_port are its two faces.
%%
%% It starts at first use, and Clause's own `user` then gives up its name.
-module(clause_terminal).

-export([take_over/0, can_edit/0, attach/2, read/1, pause/0, resume/0, unicode/0, set_unicode/1, show/2]).
-export([leave_on_ctrl_d/0]).
-export_type([mode/0]).

-define(STDIN, 0).
-define(STDOUT, 1).
-define(BREAK_MENU, <<"\nBREAK: (a)bort (c)ontinue (p)roc info\n">>).

%% `keys` is for the line editor. Only then is output drawn around the line that is being edited.
-type mode() :: lines | keys | raw.
-type listener() :: fun(({data, unicode:unicode_binary()} | eof) -> term()).

-record(terminal, {
    mode = lines :: mode(),
    listener = fun(_) -> ok end :: listener(),
    unicode :: boolean(),
    display :: clause_line_display:display(),
    wanted = none :: none | once | always,
    reader = none :: none | {idle | reading, pid()},
    is_paused = false :: boolean(),
    is_in_break_menu = false :: boolean(),
    leaves_on_ctrl_d = false :: boolean(),
    %% The start of a character whose other bytes have yet to come.
    partial = <<>> :: binary()
}).

-spec take_over() -> ok.
take_over() ->
    _ = whereis(?MODULE) =:= undefined andalso start(),
    call(take_over).

-spec can_edit() -> boolean().
can_edit() ->
    clause_stdio:is_terminal(?STDIN) andalso clause_stdio:is_terminal(?STDOUT) andalso
        prim_tty:tigetstr("sgr0") =/= false.

-spec attach(mode(), listener()) -> ok.
attach(Mode, Listener) -> call({attach, Mode, Listener}).

%% Nothing is read until it is asked for.
-spec read(none | once | always) -> ok.
read(Wanted) -> cast({read, Wanted}).

%% Lends the terminal to another program.
-spec pause() -> ok.
pause() -> call({pause, true}).

-spec resume() -> ok.
resume() -> call({pause, false}).

-spec unicode() -> boolean().
unicode() -> call(unicode).

-spec set_unicode(boolean()) -> ok.
set_unicode(Unicode) -> cast({set_unicode, Unicode}).

%% Draws requests of clause_line_display, and then sends the receipt.
-spec show([term()], none | {pid(), Message :: term()}) -> ok.
show(Requests, Receipt) -> cast({show, Requests, Receipt}).

%% At the shell's prompt, with nothing typed.
-spec leave_on_ctrl_d() -> ok.
leave_on_ctrl_d() -> cast(leave_on_ctrl_d).

start() ->
    Server = spawn(fun() -> receive start -> init() end end),
    try register(?MODULE, Server) of
        true -> Server ! start
    catch
        error:badarg -> exit(Server, kill)
    end.

cast(Message) ->
    ?MODULE ! Message,
    ok.

call(Request) ->
    Monitor = monitor(process, ?MODULE),
    ?MODULE ! {call, self(), Monitor, Request},
    receive
        {Monitor, Reply} ->
            demonitor(Monitor, [flush]),
            Reply;
        {'DOWN', Monitor, process, _, Reason} ->
            exit(Reason)
    end.

%%% The server

%% It must outlive the application of whoever started it.
-spec init() -> no_return().
init() ->
    group_leader(whereis(init), self()),
    Unicode = clause_stdio:step_aside() =:= unicode,
    try
        loop(#terminal{unicode = Unicode, display = clause_line_display:new(0, 0, Unicode)})
    catch
        %% Without this server not even Ctrl-C would be read.
        _:Reason:Stacktrace -> clause_exit:fatal("the terminal's server failed", {Reason, Stacktrace})
    end.

loop(Terminal) ->
    receive
        {call, From, Tag, Request} ->
            {Reply, Next} = answer(Request, Terminal),
            From ! {Tag, Reply},
            loop(keep_reading(Next));
        Message ->
            loop(keep_reading(handle(Message, Terminal)))
    end.

answer(take_over, Terminal) ->
    {ok, Terminal};
answer(unicode, Terminal) ->
    {Terminal#terminal.unicode, Terminal};
answer({attach, Mode, Listener}, Terminal) ->
    set_mode(Mode),
    {ok, Terminal#terminal{mode = Mode, listener = Listener}};
answer({pause, true}, #terminal{reader = Reader} = Terminal) ->
    _ = [exit(Pid, kill) || {_, Pid} <- [Reader]],
    set_mode(lines),
    {ok, Terminal#terminal{is_paused = true, reader = none}};
answer({pause, false}, Terminal) ->
    set_mode(Terminal#terminal.mode),
    {ok, Terminal#terminal{is_paused = false}}.

handle({show, Requests, Receipt}, Terminal) ->
    Next = lists:foldl(fun draw/2, Terminal, Requests),
    _ = [Pid ! Message || {Pid, Message} <- [Receipt]],
    Next;
handle({read, Wanted}, Terminal) ->
    Terminal#terminal{wanted = Wanted};
handle({set_unicode, Unicode}, #terminal{display = Display} = Terminal) ->
    Terminal#terminal{unicode = Unicode, display = clause_line_display:set_unicode(Display, Unicode)};
handle(leave_on_ctrl_d, Terminal) ->
    Terminal#terminal{leaves_on_ctrl_d = true};
handle({input, Pid, Result}, #terminal{reader = {reading, Pid}} = Terminal) ->
    take_input(Result, Terminal#terminal{reader = {idle, Pid}});
handle(_, Terminal) ->
    Terminal.

set_mode(Mode) ->
    ok = clause_stdio:await_written(?STDOUT),
    _ = clause_stdio:set_terminal_mode(Mode, Mode =:= keys andalso ctrl_c() =/= signal),
    ok.

%% As erl's flag +B says.
ctrl_c() ->
    case clause_flags:emulator('B') of
        undefined -> menu;
        c -> interrupt;
        i -> ignore;
        _ -> signal
    end.

%%% Output

draw(Request, #terminal{mode = keys, display = Display} = Terminal) ->
    {Output, Next} = clause_line_display:request(fitted(Display), Request),
    %% The terminal adds its own carriage returns in this mode, which keeps standard error and children readable.
    print(binary:replace(unicode:characters_to_binary(Output), <<"\r\n">>, <<"\n">>, [global])),
    Terminal#terminal{display = Next};
draw({Kind, Text}, #terminal{unicode = Unicode} = Terminal) when Kind =:= putc; Kind =:= insert ->
    check(clause_stdio:put_chars(?STDOUT, Text, unicode, case Unicode of true -> unicode; false -> latin1 end)),
    Terminal;
draw({putc_raw, Bytes}, Terminal) ->
    print(Bytes),
    Terminal;
draw(_, Terminal) ->
    Terminal.

fitted(Display) ->
    case clause_stdio:window_size(?STDOUT) of
        {ok, {Columns, Rows}} -> clause_line_display:resize(Display, Columns, Rows);
        {error, _} -> Display
    end.

print(Bytes) -> check(clause_stdio:print(?STDOUT, Bytes)).

check(ok) -> ok;
check({error, Reason}) -> clause_exit:fatal("the shell cannot write to standard output", Reason).

%%% Input

keep_reading(#terminal{wanted = Wanted, is_paused = IsPaused} = Terminal) when Wanted =:= none; IsPaused ->
    Terminal;
keep_reading(#terminal{reader = none} = Terminal) ->
    Server = self(),
    Reader = spawn(fun() -> read_for(Server, clause_file:standard_input(), clause_stdin:take_unread()) end),
    keep_reading(Terminal#terminal{reader = {idle, Reader}});
keep_reading(#terminal{reader = {idle, Reader}} = Terminal) ->
    Reader ! read,
    Terminal#terminal{reader = {reading, Reader}};
keep_reading(Terminal) ->
    Terminal.

read_for(Server, File, Unread) ->
    receive
        read when Unread =:= <<>> -> Server ! {input, self(), clause_file:read_some(File, 1)};
        read -> Server ! {input, self(), {ok, Unread}}
    end,
    read_for(Server, File, <<>>).

take_input({ok, Bytes}, #terminal{partial = Partial, unicode = Unicode} = Terminal) ->
    {Text, Rest} = decode(<<Partial/binary, Bytes/binary>>, Unicode),
    take_keys(Text, Terminal#terminal{partial = Rest});
take_input(_End, #terminal{listener = Listener} = Terminal) ->
    _ = Listener(eof),
    Terminal#terminal{wanted = none}.

%% A byte that is not UTF-8 is taken for Latin-1.
decode(Bytes, false) ->
    {unicode:characters_to_binary(Bytes, latin1), <<>>};
decode(Bytes, true) ->
    case unicode:characters_to_binary(Bytes) of
        {incomplete, Text, Rest} ->
            {Text, Rest};
        {error, Text, <<Byte, More/binary>>} ->
            {Later, Rest} = decode(More, true),
            {<<Text/binary, Byte/utf8, Later/binary>>, Rest};
        Text ->
            {Text, <<>>}
    end.

take_keys(<<>>, Terminal) ->
    Terminal;
take_keys(<<Key/utf8, Rest/binary>>, #terminal{is_in_break_menu = true} = Terminal) ->
    take_keys(Rest, choose_in_break_menu(Key, Terminal));
take_keys(<<$\^D>> = Keys, #terminal{mode = keys, leaves_on_ctrl_d = true, display = Display} = Terminal) ->
    case re:run(clause_line_display:edited_text(Display), "^(\\(.*\\))?[0-9]+> $", [unicode, {capture, none}]) of
        match -> print(<<"\n">>), erlang:halt(0);
        nomatch -> pass_on(Keys, Terminal)
    end;
take_keys(Keys, #terminal{mode = keys} = Terminal) ->
    case {binary:split(Keys, <<$\^C>>), ctrl_c()} of
        {[_, Rest], menu} -> print(?BREAK_MENU), take_keys(Rest, Terminal#terminal{is_in_break_menu = true});
        {[Before, Rest], ignore} -> take_keys(<<Before/binary, Rest/binary>>, Terminal);
        _ -> pass_on(Keys, Terminal)
    end;
take_keys(Keys, Terminal) ->
    pass_on(Keys, Terminal).

pass_on(Keys, #terminal{listener = Listener, wanted = Wanted} = Terminal) ->
    _ = Listener({data, Keys}),
    Terminal#terminal{wanted = case Wanted of once -> none; _ -> Wanted end}.

%% Unlike OTP's menu, this one leaves the processes running.
choose_in_break_menu(Key, _) when Key =:= $a; Key =:= $A; Key =:= $q; Key =:= $\^C ->
    erlang:halt(0);
choose_in_break_menu($p, Terminal) ->
    clause_exit:list_processes(),
    Terminal;
choose_in_break_menu($c, #terminal{display = Display} = Terminal) ->
    Text = unicode:characters_to_binary(clause_line_display:edited_text(Display)),
    print(Text),
    draw(redraw_prompt, Terminal#terminal{is_in_break_menu = false});
choose_in_break_menu(_, Terminal) ->
    Terminal.
