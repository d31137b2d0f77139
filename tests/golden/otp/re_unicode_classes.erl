%% Unicode classes take in combining marks and recent characters. Elixir's ~r//u is [unicode, ucp].
%% otp: 29
-module(re_unicode_classes).
-export([main/1]).

main(_) ->
    show("accent as a mark of its own", "re\x{301}sume\x{301}", "\\w+", []),
    show("Devanagari virama and vowel sign", "\x{928}\x{92E}\x{938}\x{94D}\x{924}\x{947}", "\\w+", []),
    show("Thai vowel marks", "\x{E2A}\x{E27}\x{E31}\x{E2A}\x{E14}\x{E35}", "\\w+", []),
    show("connector punctuation", "a\x{203F}b", "\\w+", []),
    show("two emoji are two graphemes", "\x{1F600}\x{1F680}", "\\X", []),
    show("caseless property", "aB", "\\p{Lu}", [caseless]),
    show("symbol of Unicode 15", "\x{1FAE8}", "\\p{So}", []).

show(Label, Text, Pattern, Options) ->
    Lengths = case re:run(Text, Pattern, [unicode, ucp, global, {capture, first, list} | Options]) of
                  {match, Matches} -> [length(Match) || [Match] <- Matches];
                  nomatch -> []
              end,
    io:format("~s: ~w~n", [Label, Lengths]).
