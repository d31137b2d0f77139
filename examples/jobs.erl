%% Runs shell commands in parallel, each with a time limit, and reports them in the order given.
%%
%%     tools/run examples/jobs.erl 2 500 'echo one' 'sleep 10' 'echo oops >&2; exit 3'
%%
%% A job that runs out of time is killed together with everything that it started. So are all jobs on Ctrl-C.
-module(jobs).
-export([main/1]).

-spec main([string()]) -> no_return().
main([Width, Milliseconds | Commands]) ->
    Jobs = lists:enumerate(Commands),
    Results = run_all(Jobs, list_to_integer(Width), list_to_integer(Milliseconds), #{}, #{}),
    Succeeded = [report(Command, map_get(Number, Results)) || {Number, Command} <- Jobs],
    halt(min(1, length([failed || false <- Succeeded])));
main(_) ->
    io:format(standard_error, "usage: jobs AT_ONCE MILLISECONDS COMMAND...~n", []),
    halt(2).

run_all([], _, _, Running, Results) when map_size(Running) =:= 0 ->
    Results;
run_all([{Number, Command} | Waiting], Width, Timeout, Running, Results) when map_size(Running) < Width ->
    Runner = self(),
    Job = spawn_link(fun() -> Runner ! {self(), clause_port:run("sh", ["-c", Command], #{timeout => Timeout})} end),
    run_all(Waiting, Width, Timeout, Running#{Job => Number}, Results);
run_all(Waiting, Width, Timeout, Running, Results) ->
    receive
        {Job, Result} ->
            {Number, Others} = maps:take(Job, Running),
            run_all(Waiting, Width, Timeout, Others, Results#{Number => Result})
    end.

report(Command, {ok, #{status := Status, stdout := Stdout, stderr := Stderr}}) ->
    io:format("[exit ~b] ~ts~n~ts~ts", [Status, Command, Stdout, Stderr]),
    Status =:= 0;
report(Command, {error, Reason}) ->
    io:format("[~s] ~ts~n", [Reason, Command]),
    false.
