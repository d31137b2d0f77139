%% stdlib/terminal/clause_line_display.erl: shows an edited line on an ANSI terminal, the VM's own or that of ssh.
%%
%% A request from OTP's line editor changes the text or the cursor. The answer is the characters that make the terminal
%% follow: whatever comes after the first difference is written again.
-module(clause_line_display).

-export([new/3, resize/3, set_unicode/2, edited_text/1, request/2, spelling/2]).
-export_type([display/0]).

-record(display, {
    columns :: pos_integer(),
    rows :: pos_integer(),
    unicode :: boolean(),
    %% The prompt and the input, which may have several lines. The part before the cursor is reversed.
    before = [] :: string(),
    behind = [] :: string(),
    %% Completions or help, below the input: the lines, the first that is shown, and how many are.
    help = none :: none | {[string()], non_neg_integer(), pos_integer()},
    %% The column where the prompt starts.
    origin = 0 :: non_neg_integer(),
    %% Where output stopped, if its last line is unfinished and the prompt has been put below it.
    unfinished = none :: none | pos_integer()
}).
-type display() :: #display{}.

-define(ERASE_BELOW, "\e[J").
-define(TAB_COLUMNS, 8).

-spec new(non_neg_integer(), non_neg_integer(), boolean()) -> display().
new(Columns, Rows, Unicode) -> resize(#display{columns = 80, rows = 24, unicode = Unicode}, Columns, Rows).

%% Zero stands for a size that is not known.
-spec resize(display(), non_neg_integer(), non_neg_integer()) -> display().
resize(Display, Columns, Rows) when Columns > 0, Rows > 0 -> Display#display{columns = Columns, rows = Rows};
resize(Display, _, _) -> Display.

-spec set_unicode(display(), boolean()) -> display().
set_unicode(Display, Unicode) -> Display#display{unicode = Unicode}.

%% With the prompt.
-spec edited_text(display()) -> string().
edited_text(#display{before = Before, behind = Behind}) -> lists:reverse(Before, Behind).

-spec request(display(), term()) -> {unicode:chardata(), display()}.
request(Display, {putc, Text}) ->
    put_output(Display, unicode:characters_to_list(Text));
request(Display, {putc_keep_state, Text}) ->
    request(Display, {putc, Text});
request(Display, {Kind, Text}) when Kind =:= expand; Kind =:= expand_with_trim ->
    request(Display, {expand, Text, 0});
request(Display, beep) ->
    {"\^G", Display};
request(Display, clear) ->
    {"\e[H\e[2J", (emptied(Display))#display{origin = 0, unfinished = none}};
request(Display, new_prompt) ->
    case text(Display) of
        [] -> {[], Display};
        _ -> {[], (emptied(Display))#display{origin = element(2, cursor(Display)), unfinished = none}}
    end;
request(Display, redraw_prompt) ->
    {[erase_all(Display), changes(emptied(Display), Display)], Display};
request(Display, Request) ->
    Edited = edit(Request, Display#display{help = help(Request, Display)}),
    {changes(Display, Edited), Edited}.

%%% Output goes above the input

put_output(Display, Text) ->
    Shown = shown(Text, Display),
    Start = case Display#display.unfinished of none -> Display#display.origin; Column -> Column end,
    Back = [move({1, 0}, {0, Start}) || Display#display.unfinished =/= none],
    {_, End} = advance({0, Start}, Shown, Display),
    Above = Display#display{origin = End, unfinished = none},
    case text(Display) of
        [] ->
            {[Back, Shown], Above};
        _ when End =:= 0 ->
            {[erase_all(Display), Back, Shown, changes(emptied(Above), Above)], Above};
        _ ->
            Below = Display#display{origin = 0, unfinished = End},
            {[erase_all(Display), Back, Shown, "\r\n", changes(emptied(Below), Below)], Below}
    end.

%%% Editing

edit({insert, Text}, #display{before = Before} = Display) ->
    Display#display{before = lists:reverse(unicode:characters_to_list(Text), Before)};
edit({insert_over, Text}, Display) ->
    edit({insert, Text}, edit({delete, string:length(Text)}, Display));
edit({delete, Count}, #display{before = Before} = Display) when Count < 0 ->
    Display#display{before = element(2, back_within_line(-Count, Before))};
edit({delete, Count}, #display{behind = Behind} = Display) ->
    Display#display{behind = element(2, within_line(Count, Behind))};
edit(delete_after_cursor, Display) ->
    Display#display{behind = []};
edit(delete_line, Display) ->
    emptied(Display);
edit({move, Count}, #display{before = Before, behind = Behind} = Display) when Count < 0 ->
    {Passed, Rest} = back_within_line(-Count, Before),
    Display#display{before = Rest, behind = lists:reverse(Passed, Behind)};
edit({move, Count}, #display{before = Before, behind = Behind} = Display) ->
    {Passed, Rest} = within_line(Count, Behind),
    Display#display{before = lists:reverse(Passed, Before), behind = Rest};
edit({move_line, Count}, #display{before = Before, behind = Behind} = Display) ->
    [Current | Earlier] = string:split(Before, "\n", all),
    Lines = string:split(lists:reverse(Before, Behind), "\n", all),
    case length(Earlier) + Count of
        Target when Target >= 0, Target < length(Lines) ->
            Offset = lists:sum([length(Line) + 1 || Line <- lists:sublist(Lines, Target)]),
            {Front, Rest} = lists:split(Offset, lists:reverse(Before, Behind)),
            Column = string:length(lists:reverse(Current)),
            edit({move, Column}, Display#display{before = lists:reverse(Front), behind = Rest});
        _ ->
            Display
    end;
edit({move_combo, First, Lines, Last}, Display) ->
    lists:foldl(fun edit/2, Display, [{move, First}, {move_line, Lines}, {move, Last}]);
edit({redraw_prompt, Prompt, Continuation, {Earlier, {Before, Behind}, Later}}, Display) ->
    Front = [Prompt, [[Line, $\n, Continuation] || Line <- lists:reverse(Earlier)], lists:reverse(Before)],
    Rest = [Behind | [[$\n, Continuation, Line] || Line <- Later]],
    edit({insert, Front}, Display#display{before = [], behind = unicode:characters_to_list(Rest)});
edit(_, Display) ->
    Display.

%% The editor counts what a reader takes for one character, such as a letter with its accents.
within_line(Count, Chars) ->
    lists:split(length(string:slice(first_line(Chars), 0, Count)), Chars).

back_within_line(Count, Reversed) ->
    Line = lists:reverse(first_line(Reversed)),
    lists:split(length(string:slice(Line, max(0, string:length(Line) - Count))), Reversed).

first_line(Chars) -> lists:takewhile(fun(Char) -> Char =/= $\n end, Chars).

emptied(Display) -> Display#display{before = [], behind = [], help = none}.

%% Help stays only until the next edit. A limit of zero lets it fill the screen.
help({expand, Text, Limit}, #display{rows = Rows}) ->
    Room = max(1, Rows - 2),
    {string:split(unicode:characters_to_list(Text), "\n", all), 0, min(Room, if Limit > 0 -> Limit; true -> Room end)};
help({move_expand, Count}, #display{help = {Lines, First, Limit}}) ->
    {Lines, max(0, min(First + Count, length(Lines) - Limit)), Limit};
help(_, _) ->
    none.

help_text(none) ->
    [];
help_text({Lines, First, Limit}) ->
    Status = [io_lib:format("rows ~w to ~w of ~w", [First + 1, First + Limit, length(Lines)]) || length(Lines) > Limit],
    lists:flatten([[$\n, Line] || Line <- lists:sublist(Lines, First + 1, Limit) ++ Status]).

%%% Drawing. A position is {Row, Column}, from the prompt's row. After a row's last cell, the column is its width.

text(#display{before = Before, behind = Behind, help = Help} = Display) ->
    shown(lists:reverse(Before, Behind ++ help_text(Help)), Display).

cursor(#display{before = Before} = Display) ->
    wrapped(position(shown(lists:reverse(Before), Display), Display), Display).

position(Shown, #display{origin = Origin} = Display) -> advance({0, Origin}, Shown, Display).

wrapped({Row, Column}, #display{columns = Columns}) when Column >= Columns -> {Row + 1, 0};
wrapped(Position, _) -> Position.

erase_all(Display) -> [move(cursor(Display), wrapped(position([], Display), Display)), ?ERASE_BELOW].

changes(Old, New) ->
    case {text(Old), text(New)} of
        {Same, Same} ->
            move(cursor(Old), cursor(New));
        {OldText, NewText} ->
            {Kept, Fresh} = lists:split(kept_length(OldText, NewText, New), NewText),
            End = position(NewText, New),
            %% A terminal leaves its cursor on a row's last cell until more is written.
            Wrap = [" \b" || wrapped(End, New) =/= End],
            [move(cursor(Old), wrapped(position(Kept, New), New)), [?ERASE_BELOW || Kept =/= OldText], Fresh, Wrap,
             move(wrapped(End, New), cursor(New))]
    end.

%% Writing cannot start within an escape sequence or a line break, nor after a row's last cell.
kept_length(OldText, NewText, Display) ->
    Kept = case lists:prefix(OldText, NewText) of true -> OldText; false -> common_start(OldText, NewText) end,
    End = position(Kept, Display),
    case wrapped(End, Display) of
        End -> length(Kept);
        _ -> 0
    end.

common_start([Char | Old], [Char | New]) when Char =/= $\e -> [Char | common_start(Old, New)];
common_start(_, _) -> [].

move({FromRow, FromColumn}, {Row, Column}) -> [steps(Row - FromRow, $A, $B), steps(Column - FromColumn, $D, $C)].

steps(0, _, _) -> [];
steps(Count, Back, _) when Count < 0 -> ["\e[", integer_to_list(-Count), Back];
steps(Count, _, Forward) -> ["\e[", integer_to_list(Count), Forward].

%% What is sent for some text: other control characters, and those that the terminal lacks, are spelled out.
shown("\r\n" ++ Rest, Display) -> "\r\n" ++ shown(Rest, Display);
shown([Char | Rest], Display) -> spelling(Char, Display#display.unicode) ++ shown(Rest, Display);
shown([], _) -> [].

-spec spelling(char(), IsUnicode :: boolean()) -> string().
spelling($\n, _) -> "\r\n";
spelling(Char, _) when Char =:= $\r; Char =:= $\t; Char =:= $\e; Char =:= $\b; Char =:= $\^G -> [Char];
spelling(Char, _) when Char < $\s; Char =:= $\d -> [$^, Char bxor $@];
spelling(Char, Unicode) when Char < 128; Unicode -> [Char];
spelling(Char, _) when Char < 256 -> [$\\ | integer_to_list(Char, 8)];
spelling(Char, _) -> "\\x{" ++ integer_to_list(Char, 16) ++ "}".

advance(Position, [], _) ->
    Position;
advance(Position, "\e[" ++ Sequence, Display) ->
    case lists:dropwhile(fun(Char) -> Char < $@ end, Sequence) of
        [_Final | Rest] -> advance(Position, Rest, Display);
        [] -> Position
    end;
advance({Row, Column}, [Char | Rest], #display{columns = Columns} = Display) ->
    Next =
        case Char of
            $\r -> {Row, 0};
            $\n -> {Row + 1, Column};
            $\b -> {Row, max(0, Column - 1)};
            $\t -> {Row, min(Columns - 1, (Column div ?TAB_COLUMNS + 1) * ?TAB_COLUMNS)};
            _ when Char < $\s -> {Row, Column};
            _ -> after_cell(Row, Column, prim_tty:npwcwidth(Char), Columns)
        end,
    advance(Next, Rest, Display).

after_cell(Row, Column, Width, Columns) when Column + Width > Columns -> {Row + 1, Width};
after_cell(Row, Column, Width, _) -> {Row, Column + Width}.
