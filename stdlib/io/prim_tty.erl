%% stdlib/io/prim_tty.erl: what OTP's libraries ask about the terminal. There is no terminfo database: a terminal
%% that is not `dumb` is known only to reset its attributes as ANSI says, and io_ansi uses its own ANSI sequences for
%% the capabilities that are not known. Lines are edited only on the terminals of ssh's clients.
-module(prim_tty).

-export([load/0, isatty/1, ansi_regexp/0, npwcwidth/1, npwcwidth/2, tigetstr/1, tigetnum/1, tigetflag/1, tputs/2]).
-export([init_ssh/3, unicode/2, update_geometry/3, handle_request/2]).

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
npwcwidth(Char, Unicode) when Unicode =:= false; Unicode =:= latin1 -> length("\\x{}" ++ integer_to_list(Char, 16));
npwcwidth(Char, _) ->
    case {string:length([$a, Char]), apply(unicode_util, is_wide, [Char])} of
        {1, _} -> 0;
        {_, true} -> 2;
        {_, false} -> 1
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

%%% For ssh, from OTP 28 on

-spec init_ssh(map(), {non_neg_integer(), non_neg_integer()}, atom()) -> display().
init_ssh(_Options, {Columns, Rows}, Encoding) -> clause_line_display:new(Columns, Rows, Encoding =:= utf8).

-spec unicode(display(), boolean()) -> display().
unicode(Display, Unicode) -> clause_line_display:set_unicode(Display, Unicode).

-spec update_geometry(display(), non_neg_integer(), non_neg_integer()) -> display().
update_geometry(Display, Columns, Rows) -> clause_line_display:resize(Display, Columns, Rows).

-spec handle_request(display(), term()) -> {unicode:chardata(), display()}.
handle_request(Display, Request) -> clause_line_display:request(Display, Request).
