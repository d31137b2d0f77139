%% Children cost no thread, closed ports give everything back, and running out of descriptors harms only the caller.
%% clause-only: OTP neither raises its descriptor limit nor starts children itself
-module(resources).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    Echo = open_port({spawn, "cat"}, []),
    %% Some of these may be about to close, since a child starts on another thread.
    Descriptors = descriptors(),
    show("limit of a child", os:cmd("ulimit -n")),
    Cats = exhaust([]),
    show("the soft limit was raised", length(Cats) > 64),
    show("os:cmd", try os:cmd("true") catch error:Reason -> Reason end),
    show("run", clause_port:run("true", [], #{})),
    port_command(Echo, "still here"),
    show("an open port", receive {Echo, {data, Data}} -> Data end),
    lists:foreach(fun erlang:port_close/1, lists:sublist(Cats, 4)),
    show("threads for children", length([Name || Name <- thread_names(), Name =:= <<"clause-io\n">>])),
    show("far fewer threads than children", thread_count() < 20 + erlang:system_info(schedulers)),
    lists:foreach(fun erlang:port_close/1, lists:nthtail(4, Cats)),
    show("descriptors given back", await(fun() -> descriptors() -- Descriptors =:= [] end)),
    show("children reaped", await(fun() -> length(children()) =:= 1 end)),
    Announcer = open_port({spawn, "printf '\\377\\377\\377\\377abc'"}, [{packet, 4}, eof]),
    show("a header of 4 GiB", receive {Announcer, Message} -> Message end).

exhaust(Ports) ->
    try open_port({spawn_executable, "/bin/cat"}, []) of
        Port -> exhaust([Port | Ports])
    catch
        error:Reason -> show("open_port", Reason), Ports
    end.

%% What each leads to. Every pipe has a number of its own.
descriptors() ->
    {ok, Numbers} = file:list_dir("/proc/self/fd"),
    [Target || Number <- Numbers, {ok, Target} <- [file:read_link("/proc/self/fd/" ++ Number)]].

thread_count() ->
    {ok, Threads} = file:list_dir("/proc/self/task"),
    length(Threads).

thread_names() ->
    [Name || File <- filelib:wildcard("/proc/self/task/*/comm"), {ok, Name} <- [file:read_file(File)]].

children() ->
    Parent = list_to_binary(["\nPPid:\t", os:getpid(), "\n"]),
    [File || File <- filelib:wildcard("/proc/[0-9]*/status"), {ok, Status} <- [file:read_file(File)],
             binary:match(Status, Parent) =/= nomatch].

await(Condition) ->
    Condition() orelse receive after 10 -> await(Condition) end.
