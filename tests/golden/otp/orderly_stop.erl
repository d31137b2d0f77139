%% init:stop/1 stops applications in reverse order; a permanent application or a killed main process ends the system.
-module(orderly_stop).
-export([main/1]).
-export([start/2, stop/1, init/1]).

main([How]) ->
    logger:set_primary_config(level, none),
    [First, _] = [launch(Name) || Name <- [first, second]],
    case How of
        "stop" -> init:stop(3);
        "crash" -> exit(First, kill);
        "link" -> spawn_link(erlang, exit, [boom])
    end,
    timer:sleep(infinity).

launch(Name) ->
    ok = application:load({application, Name, [{mod, {?MODULE, Name}}]}),
    ok = application:start(Name, permanent),
    whereis(Name).

start(normal, Name) ->
    {ok, Supervisor} = supervisor:start_link({local, Name}, ?MODULE, []),
    {ok, Supervisor, Name}.

stop(Name) -> ok = file:write_file("stopped", io_lib:format("~w~n", [Name]), [append, raw]).

init([]) -> {ok, {#{}, []}}.
