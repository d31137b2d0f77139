%% stdlib/terminal/prim_tty.erl: the terminal as the libraries of OTP 26 and later know it. user_drv's is
%% clause_terminal; ssh's lies elsewhere, and is only a display.
%%
%% There is no terminfo database: a terminal that is not `dumb` is known only to reset its attributes as ANSI says, and
%% io_ansi uses its own ANSI sequences for the capabilities that are not known.
-module(prim_tty).

-export([load/0, isatty/1, ansi_regexp/0, npwcwidth/1, npwcwidth/2, tigetstr/1, tigetnum/1, tigetflag/1, tputs/2]).
-export([init/1, reinit/2, handles/1, output_mode/1, unicode/1, window_size/1, size_or_default/0, write/2, write/3]).
-export([read/1, read/2, disable_reader/1, enable_reader/1, is_reader/2, is_writer/2]).
-export([init_ssh/3, unicode/2, update_geometry/3, handle_request/2]).

%% The references tag input, and the receipts for output.
-record(tty, {mode = lines :: clause_terminal:mode(), read :: reference(), write :: reference()}).

-type tty() :: #tty{}.
-type display() :: clause_line_display:display().

%% There is no library to load.
-spec load() -> ok.
load() -> ok.

-spec isatty(stdin | stdout | stderr) -> boolean().
isatty(stdin) -> clause_stdio:is_terminal(0);
isatty(stdout) -> clause_stdio:is_terminal(1);
isatty(stderr) -> clause_stdio:is_terminal(2).

%% Matches a control sequence of ECMA-48 at the start of a text.
-spec ansi_regexp() -> binary().
ansi_regexp() -> <<"^(?:\e\\[|\\x{9B})[0-?]*[ -/]*[@-~]">>.

-spec npwcwidth(char()) -> non_neg_integer().
npwcwidth(Char) -> npwcwidth(Char, true).

%% The columns that a character takes, or else the escape that stands for it.
-spec npwcwidth(char(), boolean() | unicode | latin1) -> non_neg_integer().
npwcwidth(Char, _) when Char < $\s; Char =:= $\d -> 2;
npwcwidth(Char, _) when Char < 128 -> 1;
npwcwidth(Char, Unicode) when Unicode =:= false; Unicode =:= latin1 ->
    length(clause_line_display:spelling(Char, false));
npwcwidth(Char, _) ->
    case {string:length([$a, Char]), is_wide(Char)} of
        {1, _} -> 0;
        {_, true} -> 2;
        {_, false} -> 1
    end.

%% OTP 25 has no table of widths. There the main blocks of East Asian scripts and of emoji have to do.
is_wide(Char) ->
    try
        apply(unicode_util, is_wide, [Char])
    catch
        error:undef ->
            Blocks = [{16#1100, 16#115F}, {16#2E80, 16#A4CF}, {16#AC00, 16#D7A3}, {16#F900, 16#FAFF},
                      {16#FF01, 16#FF60}, {16#1F300, 16#1FAFF}, {16#20000, 16#3FFFD}],
            lists:any(fun({First, Last}) -> First =< Char andalso Char =< Last end, Blocks)
    end.

-spec tigetstr(string()) -> {ok, binary()} | false.
tigetstr("sgr0") ->
    case lists:member(os:getenv("TERM"), [false, "", "dumb"]) of
        true -> false;
        false -> {ok, <<"\e[0m">>}
    end;
tigetstr(Capability) when is_list(Capability) ->
    false.

%% As in terminfo, -1 means that the capability is absent.
-spec tigetnum(string()) -> -1.
tigetnum(Capability) when is_list(Capability) -> -1.

-spec tigetflag(string()) -> false.
tigetflag(Capability) when is_list(Capability) -> false.

%% What tigetstr/1 returns has no parameters.
-spec tputs(binary(), [integer()]) -> {ok, binary()}.
tputs(Sequence, Parameters) when is_binary(Sequence), is_list(Parameters) -> {ok, Sequence}.

%%% For user_drv

%% Raises `enotsup` if lines are to be edited and the terminal cannot do it.
-spec init(map()) -> tty().
init(Options) ->
    ok = clause_terminal:take_over(),
    reinit(#tty{read = make_ref(), write = make_ref()}, Options).

-spec reinit(tty(), map()) -> tty().
reinit(#tty{read = Tag} = Tty, Options) ->
    Mode = mode(Options),
    Mode =/= keys orelse clause_terminal:can_edit() orelse error(enotsup),
    Driver = self(),
    ok = clause_terminal:attach(Mode, fun(Input) -> Driver ! {Tag, Input} end),
    %% Before OTP 28 the driver never asks for input.
    _ = maps:get(input, Options, true) =:= true andalso clause_terminal:read(always),
    Tty#tty{mode = Mode}.

mode(#{input := raw, output := raw}) -> raw;
mode(#{output := raw}) -> lines;
mode(#{tty := false}) -> lines;
mode(#{}) -> keys.

-spec handles(tty()) -> #{read := reference(), write := reference()}.
handles(#tty{read = Read, write = Write}) -> #{read => Read, write => Write}.

-spec output_mode(tty()) -> cooked | raw.
output_mode(#tty{mode = keys}) -> cooked;
output_mode(#tty{}) -> raw.

-spec unicode(tty()) -> boolean().
unicode(#tty{}) -> clause_terminal:unicode().

-spec window_size(tty()) -> {ok, {pos_integer(), pos_integer()}} | {error, enotsup}.
window_size(#tty{mode = lines}) -> clause_stdio:window_size(1);
window_size(#tty{}) -> {ok, size_or_default()}.

-spec size_or_default() -> {Columns :: pos_integer(), Rows :: pos_integer()}.
size_or_default() ->
    case clause_stdio:window_size(1) of
        {ok, Size} -> Size;
        {error, _} -> {80, 24}
    end.

%% What is written is the result of handle_request/2.
-spec write(tty(), [term()]) -> ok.
write(#tty{}, Requests) -> clause_terminal:show(Requests, none).

-spec write(tty(), [term()], pid()) -> {ok, reference()}.
write(#tty{write = Tag}, Requests, From) ->
    Monitor = monitor(process, clause_terminal),
    ok = clause_terminal:show(Requests, {From, {Tag, ok}}),
    {ok, Monitor}.

-spec read(tty()) -> ok.
read(#tty{}) -> clause_terminal:read(always).

%% More may come than is asked for; the driver's group keeps the rest.
-spec read(tty(), non_neg_integer()) -> ok.
read(#tty{}, _Count) -> clause_terminal:read(once).

-spec disable_reader(tty()) -> ok.
disable_reader(#tty{}) -> clause_terminal:pause().

-spec enable_reader(tty()) -> ok.
enable_reader(#tty{}) -> clause_terminal:resume().

%% The driver asks this of a linked process that has ended. It is linked to none of ours.
-spec is_reader(tty(), pid()) -> false.
is_reader(#tty{}, _Pid) -> false.

-spec is_writer(tty(), pid()) -> false.
is_writer(#tty{}, _Pid) -> false.

%%% For ssh too, from OTP 28 on

-spec init_ssh(map(), {non_neg_integer(), non_neg_integer()}, atom()) -> display().
init_ssh(_Options, {Columns, Rows}, Encoding) -> clause_line_display:new(Columns, Rows, Encoding =:= utf8).

-spec unicode(Terminal, boolean()) -> Terminal when Terminal :: tty() | display().
unicode(#tty{} = Tty, Unicode) ->
    ok = clause_terminal:set_unicode(Unicode),
    Tty;
unicode(Display, Unicode) ->
    clause_line_display:set_unicode(Display, Unicode).

-spec update_geometry(display(), non_neg_integer(), non_neg_integer()) -> display().
update_geometry(Display, Columns, Rows) -> clause_line_display:resize(Display, Columns, Rows).

%% The local terminal's display is its server's, so there the request itself is what gets written.
-spec handle_request(Terminal, term()) -> {[term()] | unicode:chardata(), Terminal} when Terminal :: tty() | display().
handle_request(#tty{} = Tty, Request) -> {[Request], Tty};
handle_request(Display, Request) -> clause_line_display:request(Display, Request).
