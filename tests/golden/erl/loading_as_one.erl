%% No process sees a part of the modules that code:atomic_load/1 replaces.
-module(loading_as_one).
-export([main/1]).

main(_) ->
    Names = [list_to_atom("part" ++ integer_to_list(Number)) || Number <- lists:seq(1, 10)],
    Load = fun(Version) ->
        lists:foreach(fun purge/1, Names),
        ok = code:atomic_load([{Name, "", beam(Name, Version)} || Name <- Names])
    end,
    Load(0),
    {Watcher, Monitor} = spawn_monitor(fun() -> watch(hd(Names), lists:last(Names)) end),
    lists:foreach(Load, lists:seq(1, 10)),
    receive {'DOWN', Monitor, process, Watcher, Why} -> io:format("~w~n", [Why]) end,
    Twice = [erlang:prepare_loading(part1, beam(part1, 0)) || _ <- [1, 2]],
    io:format("~w~n", [{erlang:prepare_loading(other, beam(part1, 0)), erlang:finish_loading(Twice),
                        erlang:finish_loading(tl(Twice))}]).

purge(Name) -> code:soft_purge(Name) orelse purge(Name).

watch(One, Other) ->
    case {One:version(), Other:version()} of
        {10, 10} -> exit(never_went_back);
        {Earlier, Later} when Earlier =< Later -> watch(Other, One)
    end.

beam(Name, Version) ->
    Function = {function, 1, version, 0, [{clause, 1, [], [], [{integer, 1, Version}]}]},
    {ok, _, Beam} = compile:forms([{attribute, 1, module, Name}, {attribute, 1, export, [{version, 0}]}, Function]),
    Beam.
