%% A module with an on_load function, loaded through the functions of module erlang alone.
-module(on_load_by_hand).
-export([main/1]).

-include("../helpers/results.hrl").

main(_) ->
    ok = file:write_file("staged.erl", "-module(staged). -on_load(start/0). start() -> put(started, true), ok."),
    {ok, staged, Beam} = compile:file("staged.erl", [binary]),
    fact("load", erlang:load_module(staged, Beam)),
    fact("dropped", {erlang:finish_after_on_load(staged, false), erlang:module_loaded(staged)}),
    fact("finish", erlang:finish_loading([erlang:prepare_loading(staged, Beam)])),
    fact("run", {erlang:call_on_load_function(staged), get(started), erlang:module_loaded(staged)}),
    fact("kept", {erlang:finish_after_on_load(staged, true), erlang:module_loaded(staged)}),
    show("nothing waits", fun() -> erlang:call_on_load_function(staged) end),
    fact("delete, purge and delete again", [code:delete(staged), code:purge(staged), code:delete(staged)]),
    fact("never loaded", code:delete(no_such_module)).
