%% tests/differential/patterns/pattern_generator.erl: random regular expressions, with options and subjects.
%%
%% Patterns and subjects share a few characters, so that matches and near misses are common.
-module(pattern_generator).
-export([trial/0]).

-type trial() :: {Pattern :: binary(), CompileOptions :: list(), [{Subject :: binary(), RunOptions :: list()}]}.
-export_type([trial/0]).

%% Draws from the process's `rand` state.
-spec trial() -> trial().
trial() ->
    Encoding = pick([latin1, latin1, unicode]),
    %% Half of the patterns keep to everyday syntax, which becomes native code.
    Style = #{encoding => Encoding, everyday => pick([true, false])},
    Pattern = encode(alternatives(Style, pick([1, 2, 2, 3])), Encoding),
    Options = [unicode || Encoding =:= unicode] ++
        some(8, [caseless, multiline, dotall, ucp]) ++
        some(30, [anchored, dollar_endonly, extended, firstline, no_auto_capture, ungreedy, no_start_optimize,
                  bsr_anycrlf, {newline, pick([cr, crlf, anycrlf, any])}]),
    {Pattern, Options, [run(Encoding) || _ <- lists:seq(1, 6)]}.

run(Encoding) ->
    Characters = [character(Encoding) || _ <- lists:seq(1, pick([0, 1, 2, 3, 4, 5, 6, 6, 8, 8, 12, 20, 40]))],
    Offset = byte_size(encode(lists:sublist(Characters, rand:uniform(3)), Encoding)),
    Capture = {capture, pick([all, first, all_but_first, all_names, [2, 1]]), pick([index, binary, list])},
    Options = some(4, [global]) ++ some(10, [{offset, Offset}, Capture]) ++
        some(30, [anchored, notbol, noteol, notempty, notempty_atstart]),
    {encode(Characters, Encoding), Options}.

character(Encoding) ->
    case {rand:uniform(10), Encoding} of
        {1, latin1} -> pick("1 \n\r-_\xe9\x85");
        {1, unicode} -> pick([16#e9, 16#c9, 16#301, 16#17f, 16#928, 16#94d, 16#2028, 16#1f600]);
        {2, _} -> pick(["1", " ", "\n", "\r\n", "-", "A", "B"]);
        _ -> pick("aaabbc")
    end.

alternatives(Style, Depth) ->
    lists:join($|, [sequence(Style, Depth) || _ <- lists:seq(1, pick([1, 1, 1, 2, 2, 3]))]).

sequence(Style, Depth) ->
    [item(Style, Depth) || _ <- lists:seq(1, pick([0, 1, 1, 1, 2, 2, 2, 3, 3, 4]))].

item(Style, Depth) ->
    case rand:uniform(20) of
        N when N =< 5, Depth > 1 -> [opening(Style), alternatives(Style, Depth - 1), $), quantifier(Style)];
        6 -> pick(["^", "$", "\\b", "\\B", "\\A", "\\z", "\\Z", "(?i)", "(?s)", "(?m)"]);
        7 when not map_get(everyday, Style) -> rare_item(Style);
        8 -> pick(["ab", "abc", "bca", "aab", "ba-"]);
        _ -> [single(Style), quantifier(Style)]
    end.

opening(#{everyday := true}) ->
    pick(["(", "(", "(", "(?:", "(?:", "(?i:", "(?=", "(?!", "(?<" ++ [pick("mnopqrst")] ++ ">"]);
opening(Style) ->
    pick([opening(Style#{everyday := true}),
          pick(["(?>", "(?>", "(?|", "(?<=", "(?<!", "(?(1)", "(?(?=a)", "(?(R)", "(*napla:", "(*sr:", "(*atomic:"])]).

%% After \K, OTP's global search may go on from inside a character.
rare_item(#{encoding := Encoding} = Style) ->
    pick([[pick(["\\1", "\\2", "\\g{-1}", "(?1)", "(?R)", "\\X"]), quantifier(Style)],
          pick([["\\K" || Encoding =:= latin1],
                "\\G", "(?<=a)", "(?<!b)", "(?<=a|bc)", "(?<!^a{1,2})", "\\Qa+\\E", "(?#+)"]),
          pick(["(*COMMIT)", "(*PRUNE)", "(*SKIP)", "(*THEN)", "(*ACCEPT)", "(*F)", "(*:m)", "(*SKIP:m)"])]).

single(#{encoding := Encoding}) ->
    case rand:uniform(5) of
        1 -> pick([".", ".", "\\w", "\\W", "\\d", "\\D", "\\s", "\\S", "\\R", "\\h", "\\V",
                   "\\N", "\\p{L}", "\\P{Lu}"]);
        2 -> pick(["[ab]", "[a-c]", "[a-z]", "[^a]", "[^b\\n]", "[\\w-]", "[[:alpha:]]", "[^\\d\\s]",
                   [$[, pick(["", "^"]), character(Encoding), "c\\p{Mn}]"]]);
        _ -> character(Encoding)
    end.

quantifier(#{everyday := Everyday}) ->
    Manner = pick(["", "", "", "?" | ["+" || not Everyday]]),
    Rare = [pick(["{0,2}", "{,2}", "{0}", "{3}", "{2,14}", "{13}"]) || not Everyday],
    pick(["", [pick(["*", "*", "+", "+", "?", "?", "{2}", "{2,}", "{1,3}" | Rare]), Manner]]).

encode(Text, Encoding) -> unicode:characters_to_binary(Text, unicode, Encoding).

pick(Choices) -> lists:nth(rand:uniform(length(Choices)), Choices).

%% Each choice with a chance of one in so many.
some(Odds, Choices) -> [Choice || Choice <- Choices, rand:uniform(Odds) =:= 1].
