%% stdlib/ports/clause_capture.erl: runs a child on a known input and collects its output, for os:cmd and
%% clause_port:run. The port belongs to the calling process, whose mailbox is left as it was.
-module(clause_capture).

-export([open/4, collect/3, close/1]).
%% Builtins.
-export([await_printed_output/0, open_with_input/4, with_real_paths/1]).

-export_type([outcome/0]).

%% The status is `unknown` if the child was not waited for.
-type outcome() :: #{status := non_neg_integer() | unknown, stdout := binary(), stderr := binary()}.

%% With `child`, output from programs that the child leaves running is not waited for. Raises what open_port/2 does.
%% A binary is a command line.
-spec open({file:name_all(), [unicode:chardata()]} | binary(), list(), binary(), child | output) -> port().
open({File, Arguments}, Options, Input, EndsWith) ->
    open_named({spawn_executable, File}, [{args, Arguments} | Options], Input, EndsWith);
open(Command, Options, Input, EndsWith) ->
    open_named({spawn, Command}, Options, Input, EndsWith).

open_named(Name, Options, Input, EndsWith) ->
    ok = ?MODULE:await_printed_output(),
    %% With `eof` the port never closes by itself, so no exit signal has to be sorted out from the caller's own.
    ?MODULE:open_with_input(Name, [binary, eof, exit_status | Options], Input, EndsWith =:= child).

%% Ends when the child does, when its standard output has reached MaxSize bytes, or at a monotonic time in milliseconds.
-spec collect(port(), non_neg_integer() | infinity, integer() | infinity) -> {ok, outcome()} | {error, term()}.
collect(Port, MaxSize, Deadline) ->
    Monitor = monitor(port, Port),
    Result = collect({Port, Monitor, MaxSize, Deadline}, <<>>, <<>>, time_left(Deadline)),
    demonitor(Monitor, [flush]),
    Result.

collect({_, _, MaxSize, _}, Stdout, Stderr, _) when byte_size(Stdout) >= MaxSize ->
    {ok, #{status => unknown, stdout => binary_part(Stdout, 0, MaxSize), stderr => Stderr}};
collect(_, _, _, TimeLeft) when TimeLeft < 0 ->
    {error, timeout};
collect({Port, Monitor, _, Deadline} = Job, Stdout, Stderr, TimeLeft) ->
    receive
        {Port, {data, Data}} -> collect(Job, <<Stdout/binary, Data/binary>>, Stderr, time_left(Deadline));
        {Port, {stderr, Data}} -> collect(Job, Stdout, <<Stderr/binary, Data/binary>>, time_left(Deadline));
        {Port, {exit_status, Status}} -> {ok, #{status => Status, stdout => Stdout, stderr => Stderr}};
        {'DOWN', Monitor, port, Port, Reason} -> {error, Reason}
    after TimeLeft -> {error, timeout}
    end.

time_left(infinity) -> infinity;
time_left(Deadline) -> Deadline - erlang:monotonic_time(millisecond).

-spec close(port()) -> ok.
close(Port) ->
    unlink(Port),
    %% Unlike port_close/1 this drops input that the child has not read, and does not mind a closed port.
    exit(Port, kill),
    flush(Port).

flush(Port) ->
    receive
        {Port, _} -> flush(Port);
        {'EXIT', Port, _} -> flush(Port)
    after 0 -> ok
    end.

-spec await_printed_output() -> ok.
await_printed_output() -> erlang:nif_error(undefined).

-spec open_with_input({spawn | spawn_executable, file:name_all()}, list(), binary(), boolean()) -> port().
open_with_input(_Name, _Options, _Input, _EndsWithChild) -> erlang:nif_error(undefined).

%% Replaces each path of a packed file by one that another program can open.
-spec with_real_paths(binary()) -> binary().
with_real_paths(_Command) -> erlang:nif_error(undefined).
