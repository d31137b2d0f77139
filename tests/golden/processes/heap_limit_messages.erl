%% Messages that no receive has looked at count for max_heap_size, unless they are kept off the heap.
-module(heap_limit_messages).
-export([main/1]).

main(_) ->
    [io:format("~p: ~p~n", [Place, fate(Place)]) || Place <- [on_heap, off_heap]].

fate(Place) ->
    Options = [monitor, {message_queue_data, Place}, {max_heap_size, #{size => 5000, error_logger => false}}],
    {Pid, Monitor} = spawn_opt(fun collect_with_mail/0, Options),
    Pid ! lists:seq(1, 50000),
    receive
        {'DOWN', Monitor, process, Pid, Reason} -> Reason
    end.

collect_with_mail() ->
    timer:sleep(1),
    case process_info(self(), message_queue_len) of
        {_, 0} -> collect_with_mail();
        {_, 1} -> garbage_collect()
    end.
