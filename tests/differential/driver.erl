%% tests/differential/driver.erl: runs generated modules, and prints a line for each with a digest for each function.
%%
%% The first rows of arguments make a function hot, with plain values of the sorts that it expects. Then come extreme
%% values of those sorts, and at last values of any sort.
-module(driver).
-export([main/1, places/1]).

-define(ROWS, 400).
-define(ROWS_OF_A_LAP, 25).

%% `show` prints every outcome of one module, after its checksum.
main(["show", Name]) ->
    persistent_term:put(?MODULE, pools()),
    Show = fun(Label, Outcome, _) -> io:format("~w ~w -> ~w~n", [checksum(Outcome), Label, Outcome]) end,
    run(list_to_atom(Name), Show),
    ok;
main(Names) ->
    persistent_term:put(?MODULE, pools()),
    Digest = fun(_, Outcome, Sum) -> (Sum * 31 + checksum(Outcome)) rem 1000000007 end,
    lists:foreach(fun(Name) -> io:format("~s ~w~n", [Name, run(list_to_atom(Name), Digest)]) end, Names).

checksum(Term) -> erlang:crc32(term_to_binary(Term, [deterministic])).

%% The top of a stack trace, as far as it is in generated code.
places(Trace) ->
    lists:sublist([{Name, arity(Arguments), proplists:get_value(line, Where)}
                   || {Module, Name, Arguments, Where} <- Trace, is_generated(atom_to_list(Module))], 3).

arity(Arguments) when is_list(Arguments) -> length(Arguments);
arity(Arity) -> Arity.

is_generated(Name) -> lists:prefix("seed_", Name).

%% Folds over the outcomes of each function. Little is kept alive, or collecting at every allocation would be slow.
run(Module, Fold) ->
    [in_new_process(fun() ->
                        put(random, erlang:phash2({Module, Name})),
                        case How of
                            calls -> calls({Module, Name, Sorts}, 1, Fold, 0);
                            loop -> laps({Module, Name, Sorts}, start, 1, Fold, 0)
                        end
                    end) || {How, Name, Sorts} <- Module:cases()].

calls(_, Number, _, Sum) when Number > ?ROWS ->
    Sum;
calls({Module, Name, Sorts} = Function, Number, Fold, Sum) ->
    Row = row(Number, Sorts),
    Outcome = case Number rem 5 of
                  0 -> in_new_process(fun() -> outcome(Module, Name, Row) end);
                  _ -> outcome(Module, Name, Row)
              end,
    calls(Function, Number + 1, Fold, Fold({Name, Row}, Outcome, Sum)).

%% A loop takes several rows at a time, and goes on from the state in which it stopped.
laps(_, _, Number, _, Sum) when Number > ?ROWS ->
    Sum;
laps({Module, Name, Sorts} = Function, State, Number, Fold, Sum) ->
    Rows = [row(Number + Offset, Sorts) || Offset <- lists:seq(0, ?ROWS_OF_A_LAP - 1)],
    Results = Module:Name(Rows, State),
    Stopped = erase(stopped),
    laps(Function, Stopped, Number + ?ROWS_OF_A_LAP, Fold, Fold({Name, Rows}, {Results, erase(seen)}, Sum)).

row(Number, Sorts) when Number =< 210 -> [pick(plain, Sort) || Sort <- Sorts];
row(Number, Sorts) when Number =< 330 -> [pick(extreme, Sort) || Sort <- Sorts];
row(_, Sorts) -> [pick(wild, Sort) || Sort <- Sorts].

outcome(Module, Name, Arguments) ->
    Result = try apply(Module, Name, Arguments) catch Class:Reason:Trace -> {Class, Reason, places(Trace)} end,
    {Result, erase(seen)}.

%% Whose heap and stack have yet to grow.
in_new_process(Fun) ->
    {_, Monitor} = spawn_monitor(fun() -> exit({done, Fun()}) end),
    receive {'DOWN', Monitor, process, _, Reason} -> {done, Result} = Reason, Result end.

pick(Phase, Sort) ->
    Random = (get(random) * 48271 + 11) rem 2147483647,
    put(random, Random),
    #{plain := Plain, extreme := Extreme} = persistent_term:get(?MODULE),
    Pool = case Phase of
               plain -> map_get(Sort, Plain);
               wild when Random rem 4 =:= 0 -> map_get(any, Extreme);
               _ -> map_get(Sort, Extreme)
           end,
    fresh(element(Random div 4 rem tuple_size(Pool) + 1, Pool), Random div 1024 rem 2).

%% Literals never move, so half of the arguments are copied to the heap.
fresh(Term, 0) -> Term;
fresh(Term, 1) -> binary_to_term(term_to_binary(Term)).

pools() -> #{plain => pools(plain), extreme => pools(extreme)}.

pools(Phase) -> maps:from_list([{Sort, list_to_tuple(values(Phase, Sort))} || Sort <- [any, number | sorts()]]).

sorts() -> [int, float, bool, atom, bits, binary, map, record, tuple, list].

values(Phase, any) -> [fun erlang:abs/1 | lists:append([values(Phase, Sort) || Sort <- sorts()])];
values(Phase, number) -> values(Phase, int) ++ values(Phase, float);
values(_, bool) -> [true, false];
values(_, atom) -> [a, b, c, ok, error, all, undefined, true];
values(plain, int) -> [1, 2, 3, 4, 5, 8, 10, 97, 1000];
values(plain, float) -> [0.5, 1.0, 2.0, -3.75, 100.125];
values(plain, binary) -> [<<"abcdefghijklmnopqrstuvwxyz">>, <<1, 2, 3, 255, 0, 97, 128, 7, 9>>, <<-12345:800>>];
values(plain, bits) -> values(plain, binary) ++ [<<-99:131>>];
values(plain, map) -> [#{a => 1, b => 2, c => 3}, #{a => x, b => 2.0, c => [], 1 => 1, 2 => {}}];
values(plain, record) -> [{r, 1, 2.0, a, b}, {r, 7, -0.5, [], {ok, 1}}];
values(plain, tuple) -> [{ok, 1}, {a, 2.0, c}, {1, 2, 3, 4}];
values(plain, list) -> [[1, 2, 3], [7, 300]];
values(extreme, int) ->
    [Sign * ((1 bsl Power) + Step) || Power <- [60, 59, 63, 64, 0, 1, 3, 7, 28, 31, 32, 53], Step <- [-1, 0, 1],
                                     Sign <- [1, -1]] ++ [0, 0, 12, 61, 16#d800, 1 bsl 1030];
values(extreme, float) ->
    [Sign * Float || Float <- [0.0, 1.0, 2.5, 1.0842021724855044e-19, 1.0842021724855043e-19, 3.6893488147419103e19,
                               3.68934881474191e19, 9007199254740992.0, 1.152921504606847e18, 1.0e200, 1.0e-200,
                               1.7976931348623157e308, 5.0e-324], Sign <- [1, -1]];
values(extreme, binary) ->
    <<_:3, Unaligned:70/binary, _:5>> = <<(-987654321 * 987654321):568/little>>,
    [<<>>, <<0>>, <<"a">>, <<"abc">>, <<255, 255>>, <<"é€😀"/utf8>>, <<-1:64>>, <<1.5/float>>, Unaligned,
     binary:copy(<<"abcdefghij">>, 7) | values(plain, binary)];
values(extreme, bits) -> [<<1:1>>, <<5:7>>, <<-2:57>>, <<"abc", 1:3>>, <<-5:603>> | values(extreme, binary)];
values(extreme, map) ->
    [#{}, #{b => 1}, #{1.0 => a, {k} => b, <<1>> => c, a => 1 bsl 70, 1 bsl 60 => d, [] => e},
     maps:from_list([{a, 1}, {b, 2} | [{N, N} || N <- lists:seq(1, 30)]]),
     maps:from_list([{a, 1}, {b, 2} | [{N, N} || N <- lists:seq(1, 40)]]) | values(plain, map)];
values(extreme, record) -> [{r, (1 bsl 60) - 1, 1.0e300, 1.0e-300, <<1>>}, {r, 1.0, 1, 2, 3} | values(plain, record)];
values(extreme, tuple) -> [{}, {a}, {error, 1 bsl 64}, {r, 1}, {r, 1, 2.0, a, b}, erlang:make_tuple(40, 0.5)];
values(extreme, list) -> [[], [a], [1 | 2], [1 bsl 60, -1, 0], [1.0e300, <<>>, {ok, 1}]].
