%% Calls by name on one file take effect whole and in order, by whatever name, and whatever becomes of their callers.
%% clause-only: on OTP, write_file/3 is an open, a write and a close, which other calls can come between
%% no-windows: it needs FIFOs and symbolic links
-module(calls_by_name_are_whole).
-export([main/1]).

-define(LONG, binary:copy(<<"a">>, 300000)).
-define(SHORT, binary:copy(<<"b">>, 100000)).

main(_) ->
    ok = file:write_file("long", ?LONG),
    ok = file:write_file("file", ?SHORT),
    ok = file:make_symlink("file", "symlink"),
    ok = file:make_link("file", "link"),
    Writers = [{plain, fun() -> ok = file:write_file("./file", ?LONG) end},
               {symlink, fun() -> ok = file:write_file("symlink", ?LONG) end},
               {link, fun() -> ok = file:write_file("link", ?LONG) end},
               {modes, fun() -> ok = file:write_file("file", ?LONG, [raw, delayed_write]) end},
               {encoding, fun() -> ok = file:write_file("file", ?LONG, [{encoding, utf8}]) end},
               {copy, fun() -> {ok, 300000} = file:copy("long", "file") end}],
    [io:format("~w: raced ~w, killed ~w~n", [Name, repeat(fun race/1, Write), repeat(fun kill/1, Write)])
     || {Name, Write} <- Writers],
    io:format("a killed caller's write comes before the next: ~w~n", [repeat(fun overtake/1, ?SHORT)]),
    io:format("a new file is never seen empty: ~w~n", [repeat(fun create/1, ?LONG)]),
    io:format("appended by 500 at once: ~w~n", [append(500)]),
    "" = os:cmd("mkdir folder && mkfifo folder/file"),
    Blocked = start(fun() -> ok = file:write_file("folder/file", "through a FIFO") end),
    io:format("a FIFO holds up no other call: ~p~n", [{is_whole(), file:read_file("folder/file"), await(Blocked)}]).

repeat(Trial, Argument) ->
    lists:all(fun(_) -> Trial(Argument) end, lists:seq(1, 15)).

race(Write) ->
    Writers = [start(Write), start(fun() -> ok = file:write_file("file", ?SHORT) end)],
    During = [is_whole() || _ <- lists:seq(1, 3)],
    [normal, normal] = [await(Writer) || Writer <- Writers],
    lists:all(fun(Whole) -> Whole end, [is_whole() | During]).

kill(Write) ->
    {Pid, _} = Writer = start(fun Loop() -> Write(), Loop() end),
    timer:sleep(1),
    exit(Pid, kill),
    killed = await(Writer),
    is_whole().

overtake(Newer) ->
    {Pid, _} = Writer = start(fun Loop() -> ok = file:write_file("file", ?LONG), Loop() end),
    timer:sleep(1),
    exit(Pid, kill),
    killed = await(Writer),
    ok = file:write_file("file", Newer),
    timer:sleep(1),
    file:read_file("file") =:= {ok, Newer}.

create(Bytes) ->
    _ = file:delete("new"),
    Writer = start(fun() -> ok = file:write_file("new", Bytes) end),
    Size = (fun Look() -> case file:read_file_info("new") of {ok, Info} -> element(2, Info); _ -> Look() end end)(),
    normal = await(Writer),
    Size =:= byte_size(Bytes).

append(Count) ->
    Writers = [start(fun() -> ok = file:write_file("log", "line\n", [append]) end) || _ <- lists:seq(1, Count)],
    [normal = await(Writer) || Writer <- Writers],
    file:read_file("log") =:= {ok, binary:copy(<<"line\n">>, Count)}.

is_whole() ->
    {ok, Bytes} = file:read_file("file"),
    lists:member(Bytes, [?LONG, ?SHORT]).

start(Fun) -> spawn_monitor(Fun).

await({_, Monitor}) -> receive {'DOWN', Monitor, _, _, Reason} -> Reason end.
