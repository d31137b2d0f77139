%% Calls each function of the generated modules many times, and prints a digest of what came back.
%%
%% The first calls make a function hot with plain arguments of the sorts that it expects. Then come extreme values of
%% those sorts, and at last values of any sort.
-module(driver).
-export([main/1, places/1]).

main(["show", Module, Function]) ->
    Case = lists:keyfind(list_to_atom(Function), 1, (list_to_atom(Module)):cases()),
    run(list_to_atom(Module), Case, true, pools());
main(Modules) ->
    Pools = pools(),
    [run(Module, Case, false, Pools) || Name <- Modules, Module <- [list_to_atom(Name)], Case <- Module:cases()],
    ok.

%% The top of a stack trace, as far as it is in generated code.
places(Trace) ->
    lists:sublist([{Name, arity(Arguments), proplists:get_value(line, Where)}
                   || {Module, Name, Arguments, Where} <- Trace, is_generated(atom_to_list(Module))], 3).

arity(Arguments) when is_list(Arguments) -> length(Arguments);
arity(Arity) -> Arity.

is_generated(Name) -> lists:prefix("seed_", Name).

run(Module, {Name, Sorts}, Verbose, Pools) ->
    Phases = lists:duplicate(210, plain) ++ lists:duplicate(120, extreme) ++ lists:duplicate(70, wild),
    Call = fun(Phase, {Digest, Random}) ->
                   {Arguments, Next} = lists:mapfoldl(fun(Sort, R) -> pick(Phase, Sort, Pools, R) end, Random, Sorts),
                   Outcome = case Next rem 5 of
                                 0 -> in_new_process(fun() -> outcome(Module, Name, Arguments) end);
                                 _ -> outcome(Module, Name, Arguments)
                             end,
                   Checksum = erlang:crc32(term_to_binary(Outcome, [deterministic])),
                   Verbose andalso io:format("~w ~w -> ~w~n", [Checksum, Arguments, Outcome]),
                   {(Digest * 31 + Checksum) rem 1000000007, Next}
           end,
    {Digest, _} = lists:foldl(Call, {0, erlang:phash2({Module, Name})}, Phases),
    io:format("~w ~w ~w~n", [Module, Name, Digest]).

outcome(Module, Name, Arguments) ->
    Result = try apply(Module, Name, Arguments) catch Class:Reason:Trace -> {Class, Reason, places(Trace)} end,
    {Result, erase(seen)}.

%% Whose heap and stack have yet to grow.
in_new_process(Fun) ->
    {_, Monitor} = spawn_monitor(fun() -> exit(Fun()) end),
    receive {'DOWN', Monitor, process, _, Result} -> Result end.

pick(Phase, Sort, Pools, Random) ->
    Next = (Random * 48271 + 11) rem 2147483647,
    Pool = case Phase of
               wild when Next rem 4 =:= 0 -> map_get({extreme, any}, Pools);
               wild -> map_get({extreme, Sort}, Pools);
               _ -> map_get({Phase, Sort}, Pools)
           end,
    {fresh(element(Next div 4 rem tuple_size(Pool) + 1, Pool), Next div 1024 rem 2), Next}.

%% Literals never move, so half of the arguments are copied to the heap.
fresh(Term, 0) -> Term;
fresh(Term, 1) -> binary_to_term(term_to_binary(Term)).

pools() ->
    maps:from_list([{{Phase, Sort}, list_to_tuple(values(Phase, Sort))}
                    || Phase <- [plain, extreme], Sort <- [any, number | sorts()]]).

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
