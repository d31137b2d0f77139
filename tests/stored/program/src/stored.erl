%% The program in the stored files. It uses every instruction and every part of the format, and calls nothing in OTP's
%% libraries but builtins.
-module(stored).
-export([main/1, id/1, attempt/1]).

%% More calls than it takes for a function to be compiled.
-define(ROUNDS, 150).

main(_) ->
    [print_steady(Module) || Module <- [stored_data, stored_control, stored_bits, stored_records]],
    [print(Label, attempt(Case)) || Module <- [stored_module, stored_internal], {Label, Case} <- Module:cases()],
    ok.

print_steady(Module) ->
    [print(Label, repeat(Case, attempt(Case), ?ROUNDS)) || {Label, Case} <- Module:cases()].

repeat(_Case, Result, 0) ->
    Result;
repeat(Case, Result, Rounds) ->
    case attempt(Case) of
        Result -> repeat(Case, Result, Rounds - 1);
        Other -> {first, Result, later, Other}
    end.

%% Hides a value from the compiler.
id(Value) -> Value.

attempt(Case) ->
    try
        Case()
    catch
        Class:Reason -> {raised, Class, Reason}
    end.

print(Label, Term) ->
    Tag = make_ref(),
    Line = unicode:characters_to_binary([atom_to_list(Label), ": ", text(Term), $\n], utf8),
    group_leader() ! {io_request, self(), Tag, {put_chars, unicode, Line}},
    receive
        {io_reply, Tag, ok} -> ok
    end.

text(Term) when is_atom(Term) -> atom_to_list(Term);
text(Term) when is_integer(Term) -> integer_to_list(Term);
text(Term) when is_float(Term) -> float_to_list(Term, [short]);
text(Term) when is_list(Term) -> [$[, elements(Term), $]];
text(Term) when is_tuple(Term) -> [${, elements(tuple_to_list(Term)), $}];
text(Term) when is_binary(Term) -> ["<<", elements(binary_to_list(Term)), ">>"];
text(Term) when is_bitstring(Term) ->
    Size = bit_size(Term),
    <<Value:Size>> = Term,
    ["<<", text(Value), $:, text(Size), ">>"].

elements([]) -> [];
elements([Last]) -> text(Last);
elements([First | Rest]) when is_list(Rest) -> [text(First), $, | elements(Rest)];
elements([First | Tail]) -> [text(First), $| | text(Tail)].
