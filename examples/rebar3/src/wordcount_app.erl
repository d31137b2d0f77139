%% The application, and its supervisor.
-module(wordcount_app).

-behaviour(application).
-behaviour(supervisor).

-export([start/2, stop/1, init/1]).

-spec start(application:start_type(), []) -> {ok, pid()}.
start(_Type, []) -> {ok, _} = supervisor:start_link(?MODULE, []).

-spec stop(term()) -> ok.
stop(_State) -> ok.

-spec init([]) -> {ok, {supervisor:sup_flags(), [supervisor:child_spec()]}}.
init([]) -> {ok, {#{}, [#{id => server, start => {wordcount_server, start_link, []}}]}}.
