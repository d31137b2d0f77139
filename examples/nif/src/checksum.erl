%% Prints the checksum of each argument, which a function in C computes. Build the library with `make`, and then:
%%
%%   clause pack --standalone -o checksum .
-module(checksum).
-export([main/1]).
-nifs([fletcher/1]).
-on_load(load/0).

-spec main([string()]) -> ok.
main(Words) ->
    lists:foreach(fun(Word) -> io:format("~4.16.0b ~ts~n", [fletcher(unicode:characters_to_binary(Word)), Word]) end,
                  Words).

load() -> erlang:load_nif(filename:join(code:priv_dir(checksum), "checksum"), 0).

fletcher(_Bytes) -> erlang:nif_error(not_loaded).
