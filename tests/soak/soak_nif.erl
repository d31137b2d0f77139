%% The soak's work on a NIF library: resources, their monitors, dirty calls, and messages from threads.
-module(soak_nif).
-export([start/0]).
-nifs([new/1, view/1, dirty_copy/1, send_from_thread/1, watch/2, live/0]).

-include("soak.hrl").

start() ->
    ok = erlang:load_nif("./soak_nif", 0),
    #{activities => [fun resource/0, fun watched_process/0], counts => #{resources => fun live/0}}.

resource() ->
    Payload = payload(),
    Box = new(Payload),
    Payload = dirty_copy(Box),
    send_from_thread(Box),
    expect(Payload),
    View = view(Box),
    garbage_collect(),
    Payload = View.

%% The monitor races with the end of its process, and fires unless that came first.
watched_process() ->
    Payload = payload(),
    Box = new(Payload),
    Watched = spawn_link(timer, sleep, [rand:uniform(2) - 1]),
    watch(Box, Watched) andalso expect({down, Watched}),
    Payload = view(Box).

new(_Bytes) -> erlang:nif_error(not_loaded).
view(_Box) -> erlang:nif_error(not_loaded).
dirty_copy(_Box) -> erlang:nif_error(not_loaded).
send_from_thread(_Box) -> erlang:nif_error(not_loaded).
watch(_Box, _Pid) -> erlang:nif_error(not_loaded).
live() -> erlang:nif_error(not_loaded).
