%% Counts, lookbehind, back references and line endings mean the same once a pattern is hot.
%% otp: 28
-module(regex_hot_syntax).
-export([main/1]).

main(_) ->
    [compare(Pattern, Options, Subject)
     || {Pattern, Options, Subject} <- [{"ab\\V{2}|b", [], "b"},
                                        {"a?c\\P{Lu}{2,}?", [unicode], "-cbc"},
                                        {"cc?bca[^c\\p{Mn}]*", [], "aacacbca"},
                                        {"(?<!a?+)", [], "ca"},
                                        {"(?<=a?(?=b))b", [], "ab"},
                                        {"\\Waa?", [{newline, anycrlf}], "c\r\nab"},
                                        {"(\\x{e9})\\1", [unicode, caseless], [16#e9, 16#c9]},
                                        {"a+(*PRUNE)b|ac", [], "aac"}]].

compare(Pattern, Options, Subject) ->
    {ok, Compiled} = re:compile(Pattern, Options),
    io:format("~s: ~w~n", [Pattern, lists:usort([re:run(Subject, Compiled) || _ <- lists:seq(1, 200)])]).
