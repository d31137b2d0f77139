%% An upgrade takes over the resources of the old library, unless it fails. The last resource keeps its library loaded.
-module(takeover).
-export([main/1]).

-include("../helpers/lines.hrl").

main(_) ->
    reload(),
    load("one", 0),
    [First, Second, Third] = [holder() || _ <- [1, 2, 3]],
    show("asked", elsewhere(fun() -> Box = plugin:new(), [plugin:ask(box, Box), plugin:ask(other, Box)] end)),
    events(1),
    reload(),
    load("two", 1),
    drop(First, 1),
    load("two", 0),
    drop(Second, 1),
    code:purge(plugin),
    events(1),
    code:delete(plugin),
    code:purge(plugin),
    show("nothing while a resource lives", process_info(self(), messages)),
    drop(Third, 2).

reload() ->
    {ok, Beam} = file:read_file("plugin.beam"),
    {module, plugin} = code:load_binary(plugin, "plugin.beam", Beam).

load(Library, Status) ->
    show(Library, case plugin:load("./" ++ Library, {self(), Status}) of {error, {Why, _}} -> Why; ok -> ok end),
    events(1).

holder() ->
    Parent = self(),
    Pid = spawn(fun() -> put(box, plugin:new()), Parent ! holding, receive drop -> ok end end),
    receive holding -> Pid end.

drop(Holder, Count) ->
    Holder ! drop,
    events(Count).

elsewhere(Fun) ->
    {_, Monitor} = spawn_monitor(fun() -> exit(Fun()) end),
    receive {'DOWN', Monitor, process, _, Result} -> Result end.

events(Count) -> [receive {Event, Version} -> show(atom_to_list(Event), Version) end || _ <- lists:seq(1, Count)].
