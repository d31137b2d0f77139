%% Answers of OTP's that few programs ask for.
%% otp: 27
%% no-windows: it names a network namespace
-module(lesser_known_answers).
-export([main/1]).

-include("../helpers/results.hrl").
-include("../helpers/processes.hrl").

main(_) ->
    Converts = fun(Year) ->
        is_tuple(attempt(fun() -> erlang:universaltime_to_localtime({{Year, 7, 1}, {12, 0, 0}}) end))
    end,
    fact("time zone in 1901 and 1902", lists:map(Converts, [1901, 1902])),
    fact("atoms as names", [prim_file:make_dir(folder), file:make_dir(folder), prim_file:rename("folder", other)]),
    fact("supervisor of standard_error", is_pid(whereis(standard_error_sup))),
    resources(),
    queued_messages(),
    sockets().

resources() ->
    Array = atomics:new(1, []),
    {magic_ref, Resources} = process_info(self(), magic_ref),
    fact("has a resource", {Resources =/= [], atomics:get(Array, 1)}).

queued_messages() ->
    Pid = spawn_opt(fun() -> receive after infinity -> ok end end, [{message_queue_data, off_heap}]),
    Pid ! lists:seq(1, 50000),
    [{total_heap_size, Words}, {memory, Bytes}] = process_info(Pid, [total_heap_size, memory]),
    fact("off the heap", {Words < 50000, Bytes > 50000 * 8}).

sockets() ->
    {ok, Udp} = gen_udp:open(0, [{ip, loopback}]),
    Named = fun(Path) -> {inet:setopts(Udp, [{netns, Path}]), inet:getopts(Udp, [netns])} end,
    fact("namespace", lists:map(Named, ["", "/proc/self/ns/net"])),
    {ok, Port} = inet:port(Udp),
    {ok, Socket} = socket:open(inet, dgram),
    Address = #{family => inet, addr => loopback, port => Port},
    Send = fun(Count) -> socket:sendmsg(Socket, #{addr => Address, iov => lists:duplicate(Count, <<1>>)}) end,
    fact("pieces of a datagram", [Send(1024), Send(1025)]).
