%% tests/differential/builder.erl: compiles generated modules on OTP, into the current folder.
-module(builder).
-export([main/1]).

main(["unfused", Name]) ->
    compile_unfused(Name, []);
main(["nearest", Name]) ->
    compile_unfused(Name, [{parse_transform, nearest_floats}]);
%% A module that the compiler refuses gets no .beam.
main(Names) ->
    lists:foreach(fun(Name) -> compile:file(Name, []) end, Names).

%% The same instructions, but kept apart where OTP goes wrong by joining them. Its JIT joins a multiplication with the
%% next addition, and then leaves out adding 0, which turns -0.0 into 0.0. Its loader drops the line of a tail call, and
%% so gives an earlier line for an error in the code that follows.
compile_unfused(Name, Options) ->
    {ok, _, {Module, Exports, Attributes, Records, Functions, Labels}} = compile:file(Name, [to_asm, binary | Options]),
    Separated = [{function, Function, Arity, Entry, lists:flatmap(fun separate/1, Code)}
                 || {function, Function, Arity, Entry, Code} <- Functions],
    {ok, _, Beam} = compile:forms({Module, Exports, Attributes, Records, Separated, Labels}, [from_asm, no_postopt]),
    ok = file:write_file(Name ++ ".beam", Beam).

separate({gc_bif, '*', _, _, _, _} = Multiplication) -> [Multiplication, {move, nil, {x, 1000}}];
separate(Call) when element(1, Call) =:= call_ext_only; element(1, Call) =:= call_ext_last ->
    [{move, nil, {x, 1000}}, Call];
separate(Instruction) -> [Instruction].
