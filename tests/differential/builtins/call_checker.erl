%% tests/differential/builtins/call_checker.erl: the steps of `run` that OTP takes: storing calls, comparing outcomes.
-module(call_checker).
-export([main/1]).

-define(FIRST_COMPARABLE_RELEASE, 29).
-define(EXAMPLES, 2).

main(["generate", Seed, Count]) ->
    {ok, Builtins} = file:read_file("builtins"),
    {Calls, Private} = call_generator:calls(list_to_integer(Seed), list_to_integer(Count), binary_to_term(Builtins)),
    ok = file:write_file("calls", [call_executor:record(Call) || Call <- Calls]),
    ok = file:write_file("private_calls", [call_executor:record(Call) || Call <- Private]),
    halt();
main(["execute"]) ->
    has_oracle() andalso call_executor:main(["calls", "expected"]),
    halt();
main(["compare"]) ->
    Calls = call_executor:read("calls"),
    Actual = call_executor:read("actual"),
    Expected = case has_oracle() of true -> call_executor:read("expected"); false -> Actual end,
    Private = call_executor:read("private"),
    Differences = compare(Calls, Expected, Actual) ++ compare(call_executor:read("private_calls"), Private, Private),
    FunctionOf = fun({{Module, Name, Arguments}, _, _}) -> {Module, Name, length(Arguments)} end,
    Groups = maps:groups_from_list(FunctionOf, Differences),
    Crashes = [Bytes || has_oracle(), Bytes <- Expected, binary_to_term(Bytes) =:= vm_ended],
    Crashes =:= [] orelse io:format("OTP itself crashed on ~b calls~n", [length(Crashes)]),
    [report(Function, Group) || {Function, Group} <- lists:sort(maps:to_list(Groups))],
    io:format("~b passed, ~b failed~n", [length(Calls) - length(Differences), length(Differences)]),
    halt().

%% With an older OTP, which differs from Clause on purpose, the calls must only end.
has_oracle() -> list_to_integer(erlang:system_info(otp_release)) >= ?FIRST_COMPARABLE_RELEASE.

compare([], _, _) -> [];
compare([Call | Calls], [Expected | MoreExpected], [Actual | MoreActual]) ->
    difference(binary_to_term(Call), binary_to_term(Expected), binary_to_term(Actual)) ++
        compare(Calls, MoreExpected, MoreActual).

difference(Call, Expected, Actual) when Actual =:= timed_out; Actual =:= vm_ended -> [{Call, Expected, Actual}];
difference(_, vm_ended, _) -> [];
difference(_, Same, Same) -> [];
difference(Call, Expected, Actual) ->
    Comparison = call_rules:comparison(Call),
    Agree = compared(Comparison, Expected) =:= compared(Comparison, Actual),
    [{Call, Expected, Actual} || not Agree, not call_differences:is_known(Call, Expected, Actual)].

compared(Comparison, {{_, _} = Result, States}) -> {result(Comparison, Result), [state(State) || State <- States]};
compared(_, Other) -> Other.

result(outcome, {returned, _}) -> returned;
result(unordered, {returned, List}) when length(List) >= 0 -> {returned, sorted(List)};
result(bytes, {returned, {done, Data}}) -> {returned, {done, iolist_to_binary(Data)}};
result(bytes, {returned, Data}) -> {returned, iolist_to_binary(Data)};
result(_, Result) -> Result.

state({rows, Rows}) -> sorted(Rows);
state(State) -> State.

%% Tells 1 from 1.0, which lists:sort/1 leaves in the order given.
sorted(List) -> lists:sort([term_to_binary(Element, [deterministic]) || Element <- List]).

report({Module, Name, Arity}, Differences) ->
    io:format("~s:~s/~b differs ~b times~n", [Module, Name, Arity, length(Differences)]),
    Smallest = lists:sort([{erlang:external_size(Difference), Difference} || Difference <- Differences]),
    [io:format("  ~ts~n    OTP ~ts~n    Clause ~ts~n", [text(Arguments), text(Expected), text(Actual)])
     || {_, {{_, _, Arguments}, Expected, Actual}} <- lists:sublist(Smallest, ?EXAMPLES)].

text({{Class, Value}, States}) -> [text([Class, Value]) | [text(State) || State <- States, State =/= []]];
text(Term) -> io_lib:format("~0tp", [Term], [{chars_limit, 200}]).
