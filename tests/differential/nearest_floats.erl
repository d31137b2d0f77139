%% tests/differential/nearest_floats.erl: a parse transform that makes OTP convert large integers to the nearest float.
%%
%% OTP 29.0.1 rounds at every limb, and so may be one bit off. Patterns, guards and filters are left as they are.
-module(nearest_floats).
-export([parse_transform/2, nearest/1, operands/3]).

-spec parse_transform([erl_parse:abstract_form()], list()) -> [erl_parse:abstract_form()].
parse_transform(Forms, _Options) ->
    [case Form of {function, _, _, _, _} -> rewrite(Form); _ -> Form end || Form <- Forms].

-spec nearest(term()) -> term().
nearest(Integer) when is_integer(Integer), abs(Integer) >= 1 bsl 64, abs(Integer) < 1 bsl 1023 ->
    list_to_float(integer_to_list(Integer) ++ ".0");
nearest(Other) ->
    Other.

%% Operands that the operator refuses are kept, since the stack trace shows them.
-spec operands(atom(), term(), term()) -> {term(), term()}.
operands(Operator, Left, Right) ->
    try is_float(erlang:Operator(Left, Right)) of
        true -> {nearest(Left), nearest(Right)};
        false -> {Left, Right}
    catch error:badarith -> {Left, Right}
    end.

rewrite({op, At, Operator, Left, Right}) when Operator =:= '+'; Operator =:= '-'; Operator =:= '*'; Operator =:= '/' ->
    [First, Second] = [{var, At, list_to_atom("Operand" ++ integer_to_list(erlang:unique_integer()))} || _ <- [1, 2]],
    {'case', At, call(At, operands, [{atom, At, Operator}, rewrite(Left), rewrite(Right)]),
     [{clause, At, [{tuple, At, [First, Second]}], [], [{op, At, Operator, First, Second}]}]};
rewrite({call, At, {atom, _, float} = Name, [Number]}) ->
    {call, At, Name, [call(At, nearest, [rewrite(Number)])]};
rewrite({call, At, {remote, _, {atom, _, math}, _} = Name, Numbers}) ->
    {call, At, Name, [call(At, nearest, [rewrite(Number)]) || Number <- Numbers]};
rewrite({bin_element, At, Value, Size, [float | _] = Type}) ->
    {bin_element, At, call(At, nearest, [rewrite(Value)]), Size, Type};
rewrite({clause, At, Patterns, Guards, Body}) ->
    {clause, At, Patterns, Guards, rewrite(Body)};
rewrite({Kind, At, Pattern, Value}) when Kind =:= match; Kind =:= maybe_match ->
    {Kind, At, Pattern, rewrite(Value)};
rewrite({Kind, At, Template, Qualifiers}) when Kind =:= lc; Kind =:= bc; Kind =:= mc ->
    {Kind, At, rewrite(Template), Qualifiers};
rewrite(Node) when is_tuple(Node) ->
    list_to_tuple(rewrite(tuple_to_list(Node)));
rewrite(Nodes) when is_list(Nodes) ->
    lists:map(fun rewrite/1, Nodes);
rewrite(Leaf) ->
    Leaf.

call(At, Name, Arguments) -> {call, At, {remote, At, {atom, At, ?MODULE}, {atom, At, Name}}, Arguments}.
