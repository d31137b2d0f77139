%% What a remote terminal shows, with | for its cursor, after each request of the line editor that ssh passes on.
%% otp: 28
-module(ssh_screen).
-export([main/1]).

-define(COLUMNS, 12).

main(_) ->
    session([{insert, <<"1> abc">>}, {move, -2}, {insert, <<"X">>}, {delete, 1}, {delete, -1}, {insert_over, <<"YZ">>},
             {move, -2}, delete_after_cursor, redraw_prompt, delete_line]),
    session([{insert, <<"1> 123456789">>}, {insert, <<"ab">>}, {move, -4}, {insert, <<"X">>}, {delete, -3}]),
    session([{putc, <<"hello\n">>}, {insert, <<"1> a">>}, {putc, <<"one\n">>}, {putc, <<"tw">>}, {putc, <<"o\n">>},
             {expand, <<"abs\nalias">>, 7}, {insert, <<"b">>}, clear]),
    session([{redraw_prompt, "1> ", "   ", {["first"], {"cb", "d"}, ["last"]}}, {move_combo, -2, -1, 1},
             {move_line, 2}, {redraw_prompt, "1> ", "   ", {[], {"\n.a", []}, []}}, new_prompt, {putc, <<"a\n">>},
             {insert, <<"2> ">>}]).

session(Requests) ->
    Step = fun(Request, {Terminal, Screen}) ->
        {Output, NextTerminal} = prim_tty:handle_request(Terminal, Request),
        NextScreen = emulate(unicode:characters_to_list(Output), Screen),
        io:format("~0p~n    ~0p~n", [Request, rows(NextScreen)]),
        {NextTerminal, NextScreen}
    end,
    lists:foldl(Step, {prim_tty:init_ssh(#{input => false}, {?COLUMNS, 24}, utf8), {0, 0, #{}}}, Requests).

%% A screen is the cursor's row and column, and the cells.
emulate([], Screen) -> Screen;
emulate("\e[H\e[2J" ++ Rest, _) -> emulate(Rest, {0, 0, #{}});
emulate("\e[J" ++ Rest, {Row, Column, Cells}) ->
    emulate(Rest, {Row, Column, maps:filter(fun(Place, _) -> Place < {Row, Column} end, Cells)});
emulate("\e[" ++ Sequence, {Row, Column, Cells}) ->
    {Count, [Direction | Rest]} = case string:to_integer(Sequence) of {error, _} -> {1, Sequence}; Read -> Read end,
    {Down, Right} = maps:get(Direction, #{$A => {-1, 0}, $B => {1, 0}, $C => {0, 1}, $D => {0, -1}}),
    emulate(Rest, {Row + Down * Count, Column + Right * Count, Cells});
emulate("\r" ++ Rest, {Row, _, Cells}) -> emulate(Rest, {Row, 0, Cells});
emulate("\n" ++ Rest, {Row, Column, Cells}) -> emulate(Rest, {Row + 1, Column, Cells});
emulate("\b" ++ Rest, {Row, Column, Cells}) -> emulate(Rest, {Row, Column - 1, Cells});
emulate(Text, {Row, ?COLUMNS, Cells}) -> emulate(Text, {Row + 1, 0, Cells});
emulate([Char | Rest], {Row, Column, Cells}) -> emulate(Rest, {Row, Column + 1, Cells#{{Row, Column} => Char}}).

rows({CursorRow, CursorColumn, Cells}) ->
    Cell = fun(Row, Column) ->
        [$| || {Row, Column} =:= {CursorRow, CursorColumn}] ++ [maps:get({Row, Column}, Cells, $\s)]
    end,
    Last = lists:max([CursorRow | [Row || {{Row, _}, Char} <- maps:to_list(Cells), Char =/= $\s]]),
    [string:trim(lists:flatten([Cell(Row, Column) || Column <- lists:seq(0, ?COLUMNS)]), trailing)
     || Row <- lists:seq(0, Last)].
