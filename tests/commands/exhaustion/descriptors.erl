%% With no descriptor left each kind of opening fails, and works again once some are closed.
-module(descriptors).
-export([main/1]).

main(_) ->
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
    show(child, try {ok, open_port({spawn_executable, "/bin/cat"}, [])} catch error:Reason -> {error, Reason} end).

show(Kind, {ok, _}) -> io:format("~s ok~n", [Kind]);
show(Kind, {error, Reason}) -> io:format("~s ~p~n", [Kind, Reason]).
