%% Prints the most frequent words among its arguments, leaving out those in priv/ignored.txt.
-module(wordcount).

-export([main/1]).

-spec main([string()]) -> ok.
main(Words) ->
    {ok, _} = application:ensure_all_started(wordcount),
    {ok, Shown} = application:get_env(wordcount, shown),
    Ignored = ignored_words(),
    lists:foreach(fun wordcount_server:add/1, [Word || Word <- Words, not lists:member(Word, Ignored)]),
    lists:foreach(fun({Word, Count}) -> io:format("~ts: ~b~n", [Word, Count]) end, wordcount_server:top(Shown)).

%% erl_prim_loader, unlike OTP's file module, can also read inside an escript.
ignored_words() ->
    {ok, Text, _} = erl_prim_loader:get_file(filename:join(code:priv_dir(wordcount), "ignored.txt")),
    string:lexemes(unicode:characters_to_list(Text), "\n").
