%% A library that would replace a function which -nifs leaves out is refused whole.
-module(undeclared).
-export([main/1, declared/0, other/0]).
-nifs([declared/0]).

main(_) ->
    io:format("~p~n", [erlang:load_nif("./library", 0)]),
    io:format("~p~n", [{?MODULE:declared(), ?MODULE:other()}]).

declared() -> erlang.

other() -> erlang.
