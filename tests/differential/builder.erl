%% tests/differential/builder.erl: compiles generated modules on OTP, into the current folder.
-module(builder).
-export([main/1]).

%% The same instructions, but that none directly follows a multiplication. OTP's JIT otherwise joins one with the next
%% addition, and then leaves out adding 0, which turns -0.0 into 0.0.
main(["unfused", Name]) ->
    {ok, _, {Module, Exports, Attributes, Records, Functions, Labels}} = compile:file(Name, [to_asm, binary]),
    Separated = [{function, Function, Arity, Entry, lists:flatmap(fun separate/1, Code)}
                 || {function, Function, Arity, Entry, Code} <- Functions],
    {ok, _, Beam} = compile:forms({Module, Exports, Attributes, Records, Separated, Labels}, [from_asm, no_postopt]),
    ok = file:write_file(Name ++ ".beam", Beam);
%% A module that the compiler refuses gets no .beam.
main(Names) ->
    lists:foreach(fun(Name) -> compile:file(Name, []) end, Names).

separate({gc_bif, '*', _, _, _, _} = Multiplication) -> [Multiplication, {move, nil, {x, 1000}}];
separate(Instruction) -> [Instruction].
