%% tests/differential/patterns/pattern_checker.erl: records OTP's answers to random patterns, and checks Clause's.
%%
%%     record FILE SEED COUNT    on OTP
%%     check FILE                on Clause, with one scheduler, as each has patterns of its own
-module(pattern_checker).
-export([main/1]).

-define(MOST_SHOWN, 20).
-define(PATIENCE_MILLISECONDS, 3000).

-spec main([string()]) -> no_return().
main(["record", File, Seed, Count]) ->
    rand:seed(exsss, list_to_integer(Seed)),
    {ok, Output} = file:open(File, [write, raw, delayed_write]),
    [record(Output, pattern_generator:trial()) || _ <- lists:seq(1, list_to_integer(Count))],
    ok = file:close(Output),
    halt(0);
main(["check", File]) ->
    {ok, Records} = file:read_file(File),
    Verdicts = [check(binary_to_term(Record)) || <<Size:32, Record:Size/binary>> <= Records],
    Failures = lists:keysort(1, [Verdict || Verdict <- Verdicts, is_tuple(Verdict)]),
    Passed = length([ok || ok <- Verdicts]),
    [io:format("~p~n", [Failure]) || {_Size, Failure} <- lists:sublist(Failures, ?MOST_SHOWN)],
    io:format("~w passed, ~w failed~n", [Passed, length(Failures)]),
    halt(min(1, length(Failures))).

%% Only patterns that compile are counted, but the others must be refused alike.
%% One that OTP does not finish is dropped.
record(Output, {Pattern, Options, Runs} = Trial) ->
    Compiled = re:compile(Pattern, Options),
    {Worker, Monitor} = spawn_monitor(fun() -> exit({answers, answers(Compiled, Runs)}) end),
    receive
        {'DOWN', Monitor, _, _, {answers, Answers}} ->
            Record = term_to_binary({Trial, Answers}),
            ok = file:write(Output, [<<(byte_size(Record)):32>>, Record]),
            element(1, Compiled) =:= ok orelse record(Output, pattern_generator:trial())
    after ?PATIENCE_MILLISECONDS ->
        demonitor(Monitor, [flush]),
        exit(Worker, kill),
        record(Output, pattern_generator:trial())
    end.

check({{Pattern, Options, Runs}, Expected}) ->
    Compiled = re:compile(Pattern, Options),
    Cold = answers(Compiled, Runs),
    heat(Compiled),
    Hot = answers(Compiled, Runs),
    case [#{run => Run, otp => Right, cold => First, hot => Later}
          || {Run, {Right, First, Later}} <- lists:zip(Runs, lists:zip3(Expected, Cold, Hot)),
             First =/= Right orelse Later =/= Right] of
        [] -> element(1, Compiled);
        [Difference | _] -> {byte_size(Pattern), Difference#{pattern => {Pattern, Options}}}
    end.

%% One long subject makes a pattern hot. The limit keeps that match short.
heat({ok, Compiled}) -> re:run(binary:copy(<<"-">>, 5000), Compiled, [anchored, {match_limit, 1}]);
heat({error, _}) -> ok.

answers({ok, Compiled}, Runs) ->
    [try re:run(Subject, Compiled, Options) catch error:Reason -> {raised, Reason} end || {Subject, Options} <- Runs];
answers(Error, Runs) ->
    [Error || _ <- Runs].
