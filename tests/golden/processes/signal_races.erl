%% Signals that cross each other leave both sides in agreement, and an exit is seen in the right order.
-module(signal_races).
-export([main/1]).

-define(ROUNDS, 2000).

-include("../helpers/results.hrl").

main(_) ->
    process_flag(trap_exit, true),
    %% Busy processes make the schedulers share work, so that the two sides run at the same time.
    Busy = [spawn(fun spin/0) || _ <- [1, 2]],
    rounds("links agree after crossing", 200, fun crossing_links/1),
    [exit(Pid, kill) || Pid <- Busy],
    rounds("dead once killed", ?ROUNDS, fun dead_once_killed/1),
    rounds("name and table are free once it is dead", ?ROUNDS, fun name_is_free/1),
    rounds("nothing follows a flushed monitor", ?ROUNDS, fun flushed_monitor/1),
    rounds("one answer to each monitor", ?ROUNDS, fun one_down/1),
    rounds("no exit follows an unlink", ?ROUNDS, fun unlinked/1),
    rounds("a reply alias takes one message", ?ROUNDS, fun one_reply/1),
    rounds("mutual inspection", 200, fun mutual_inspection/1),
    fact("left in the mailbox", flush()),
    fact("left monitors", process_info(self(), monitors)).

rounds(Label, Count, Fun) -> fact(Label, lists:usort([Fun(Round) || Round <- lists:seq(1, Count)])).

spin() -> spin().

crossing_links(Round) ->
    Parent = self(),
    Toggle = fun(Seed) ->
        fun() ->
            Peer = next(),
            [toggle(Peer, erlang:phash2({Seed, Step}, 3)) || Step <- lists:seq(1, 300)],
            Parent ! toggled,
            next()
        end
    end,
    [Left, Right] = [spawn(Toggle({Side, Round})) || Side <- [left, right]],
    Left ! Right,
    Right ! Left,
    [toggled, toggled] = [next(), next()],
    %% Each inspection makes its process handle what has been sent to it, acknowledgements included.
    [process_info(Pid, links) || Pid <- [Left, Right, Left, Right]],
    Agree = (process_info(Left, links) =:= {links, []}) =:= (process_info(Right, links) =:= {links, []}),
    [Pid ! stop || Pid <- [Left, Right]],
    Agree.

toggle(Peer, 0) -> link(Peer);
toggle(Peer, 1) -> unlink(Peer);
toggle(_, 2) -> erlang:bump_reductions(200).

dead_once_killed(_) ->
    Pid = spawn(fun spin/0),
    exit(Pid, kill),
    {is_process_alive(Pid), process_info(Pid, status)}.

name_is_free(_) ->
    Parent = self(),
    Pid = spawn(fun() ->
        register(contested, self()),
        Parent ! ets:new(contested, [named_table]),
        spin()
    end),
    contested = next(),
    exit(Pid, kill),
    false = is_process_alive(Pid),
    {whereis(contested), ets:info(contested)}.

flushed_monitor(Round) ->
    Pid = spawn(fun() -> ok end),
    Monitor = monitor(process, Pid),
    Round rem 2 =:= 0 andalso erlang:yield(),
    demonitor(Monitor, [flush]),
    await_end(Pid),
    flush().

one_down(Round) ->
    Pid = spawn(fun() -> ok end),
    Round rem 2 =:= 0 andalso erlang:yield(),
    lists:member(await_end(Pid), [normal, noproc]).

unlinked(Round) ->
    Pid = spawn_link(fun() -> exit(early) end),
    Round rem 2 =:= 0 andalso erlang:yield(),
    unlink(Pid),
    flush(),
    await_end(Pid),
    flush().

one_reply(_) ->
    Alias = alias([reply]),
    [await_end(Pid) || Pid <- [spawn(fun() -> Alias ! answer end) || _ <- [1, 2, 3]]],
    flush().

mutual_inspection(_) ->
    Parent = self(),
    Inspect = fun() ->
        Peer = next(),
        Parent ! lists:usort([process_info(Peer, trap_exit) || _ <- lists:seq(1, 20)]),
        next()
    end,
    [Left, Right] = [spawn(Inspect), spawn(Inspect)],
    Left ! Right,
    Right ! Left,
    Seen = next() ++ next(),
    [Pid ! stop || Pid <- [Left, Right]],
    Seen.

await_end(Pid) ->
    Monitor = monitor(process, Pid),
    receive
        {'DOWN', Monitor, process, Pid, Reason} -> Reason
    end.

next() ->
    receive
        Message -> Message
    after 20000 -> error(no_message)
    end.

flush() ->
    receive
        Message -> [Message | flush()]
    after 0 -> []
    end.
