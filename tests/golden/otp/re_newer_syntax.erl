%% Pattern syntax that OTP 29 has.
%% otp: 29
-module(re_newer_syntax).
-export([main/1]).

main(_) ->
    Patterns = ["^a{,3}b$", "(?<=a|aa?)b", "^a{1, 3}b$", "(?aD)a+b", "(?[ [ab] - [a] ])",
                "(?<a_group_name_of_more_than_thirty_two_characters>b)"],
    [io:format("~s ~w~n", [Pattern, run(Pattern)]) || Pattern <- Patterns].

run(Pattern) ->
    case re:compile(Pattern) of
        {ok, Compiled} -> re:run("aab", Compiled, [{capture, none}]);
        {error, _} -> refused
    end.
