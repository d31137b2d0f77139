%% A node counts as started once its boot script has ended, even if an -eval then never returns.
-module(peer_with_busy_boot).
-export([main/1]).

main(_) ->
    {ok, Peer, _} = peer:start_link(#{connection => standard_io, args => ["-eval", "timer:sleep(infinity)."]}),
    io:format("~p~n", [peer:call(Peer, init, get_status, [])]),
    peer:stop(Peer),
    halt().
