%% Children cost no thread, closed ports give everything back, and running out of descriptors harms only the caller.
%% clause-only: OTP neither raises its descriptor limit nor starts children itself
-module(resources).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    Echo = open_port({spawn, "cat"}, []),
    %% Before os:cmd, whose pipes may still be closing when it returns.
    Descriptors = count("fd"),
    show("limit of a child", os:cmd("ulimit -n")),
    Cats = exhaust([]),
    show("the soft limit was raised", length(Cats) > 64),
    show("os:cmd", try os:cmd("true") catch error:Reason -> Reason end),
    show("run", clause_port:run("true", [], #{})),
    port_command(Echo, "still here"),
    show("an open port", receive {Echo, {data, Data}} -> Data end),
    lists:foreach(fun erlang:port_close/1, lists:sublist(Cats, 4)),
    show("threads for children", length([Name || Name <- thread_names(), Name =:= <<"clause-io\n">>])),
    show("far fewer threads than children", count("task") < 20 + erlang:system_info(schedulers)),
    lists:foreach(fun erlang:port_close/1, lists:nthtail(4, Cats)),
    show("descriptors given back", await(fun() -> count("fd") =:= Descriptors end)),
    show("children reaped", await(fun() -> length(children()) =:= 1 end)),
    Announcer = open_port({spawn, "printf '\\377\\377\\377\\377abc'"}, [{packet, 4}, eof]),
    show("a header of 4 GiB", receive {Announcer, Message} -> Message end).

exhaust(Ports) ->
    try open_port({spawn_executable, "/bin/cat"}, []) of
        Port -> exhaust([Port | Ports])
    catch
        error:Reason -> show("open_port", Reason), Ports
    end.

count(Folder) ->
    {ok, Names} = file:list_dir("/proc/self/" ++ Folder),
    length(Names).

thread_names() ->
    [Name || File <- filelib:wildcard("/proc/self/task/*/comm"), {ok, Name} <- [file:read_file(File)]].

children() ->
    Parent = list_to_binary(["\nPPid:\t", os:getpid(), "\n"]),
    [File || File <- filelib:wildcard("/proc/[0-9]*/status"), {ok, Status} <- [file:read_file(File)],
             binary:match(Status, Parent) =/= nomatch].

await(Condition) ->
    Condition() orelse receive after 10 -> await(Condition) end.
