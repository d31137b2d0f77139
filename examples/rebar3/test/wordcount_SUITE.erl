-module(wordcount_SUITE).

-export([all/0, leaves_out_ignored_words/1]).

-spec all() -> [atom()].
all() -> [leaves_out_ignored_words].

-spec leaves_out_ignored_words(list()) -> ok.
leaves_out_ignored_words(_Config) ->
    ok = wordcount:main(["the", "cat"]),
    [{"cat", 1}] = wordcount_server:top(3),
    ok = application:stop(wordcount).
