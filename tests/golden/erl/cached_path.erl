%% A folder that is put on the path with `cache` is listed once, until the cache is cleared.
%% otp: 26
-module(cached_path).
-export([main/1]).

-include("../helpers/results.hrl").

main(_) ->
    ok = file:make_dir("cached"),
    write(early),
    true = code:add_patha("cached", cache),
    fact("there before", code:ensure_loaded(early)),
    write(late),
    fact("written later", code:ensure_loaded(late)),
    ok = code:clear_cache(),
    fact("after clearing", code:ensure_loaded(late)),
    write(later),
    true = code:add_patha("cached", cache),
    fact("after adding it again", code:ensure_loaded(later)),
    true = code:set_path(code:get_path(), nocache),
    fact("not there yet", code:ensure_loaded(latest)),
    write(latest),
    fact("without the cache", code:ensure_loaded(latest)).

write(Module) ->
    {ok, Module, Beam} = compile:forms([{attribute, 1, module, Module}]),
    ok = file:write_file(filename:join("cached", atom_to_list(Module) ++ ".beam"), Beam).
