%% With no descriptor left each kind of opening fails, and works again once some are closed.
-module(descriptors).
-export([main/1, open_all/1]).

main(_) ->
    logger:set_primary_config(level, none),
    {ok, _} = application:ensure_all_started(ssl),
    Files = open_all([]),
    try_each(),
    lists:foreach(fun file:close/1, Files),
    try_each().

open_all(Files) ->
    case file:open("/dev/null", [read, raw]) of
        {ok, File} -> open_all([File | Files]);
        {error, emfile} -> Files
    end.

try_each() ->
    show(file, file:open("/dev/null", [read])),
    show(socket, gen_tcp:listen(0, [{ip, {127, 0, 0, 1}}])),
    show(child, attempt(fun() -> open_port({spawn_executable, "/bin/cat"}, []) end)),
    show(low_level_socket, socket:open(inet, stream)),
    show(tls, ssl:listen(0, [{ip, {127, 0, 0, 1}}])),
    show(trace_file, attempt(dbg:trace_port(file, "trace"))),
    show(node, start_node()).

attempt(Fun) -> try {ok, Fun()} catch error:Reason -> {error, Reason} end.

start_node() ->
    case net_kernel:start(['lone@127.0.0.1', longnames]) of
        {error, {{shutdown, {failed_to_start_child, net_kernel, {'EXIT', Reason}}}, _}} -> {error, Reason};
        Started -> Started
    end.

show(Kind, {ok, _}) -> io:format("~s ok~n", [Kind]);
show(Kind, {error, Reason}) -> io:format("~s ~p~n", [Kind, Reason]).
