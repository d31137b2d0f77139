%% file:path_open/3 looks at a folder only when it gets that far.
-module(search_path).
-export([main/1]).

-include("../helpers/results.hrl").

main(_) ->
    ok = filelib:ensure_dir("found/name"),
    ok = file:write_file("found/name", <<>>),
    Search = fun(Path) ->
        case file:path_open(Path, "name", [read]) of
            {ok, _, Name} -> Name;
            Error -> Error
        end
    end,
    fact("a bad folder later", Search(["absent", "found", {error, bad_name}])),
    fact("a bad folder earlier", Search([47, "found"])),
    fact("nowhere", Search(["absent"])).
