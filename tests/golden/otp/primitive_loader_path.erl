%% erl_prim_loader looks for a bare name along a path of its own, which is not the code path.
-module(primitive_loader_path).
-export([main/1]).

main(_) ->
    ok = filelib:ensure_dir("shelf/book"),
    ok = file:write_file("shelf/book", "words"),
    CodePath = code:get_path(),
    {ok, Before} = erl_prim_loader:get_path(),
    io:format("before: ~p~n", [erl_prim_loader:get_file("book")]),
    ok = erl_prim_loader:set_path(["nowhere", "shelf"]),
    Results = [erl_prim_loader:get_path(), erl_prim_loader:get_file("book"), erl_prim_loader:get_file({book})],
    Unchanged = code:get_path() =:= CodePath,
    ok = erl_prim_loader:set_path(Before),
    io:format("after: ~p~ncode path unchanged: ~p~n", [Results, Unchanged]).
