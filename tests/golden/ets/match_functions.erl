%% Every function of a match specification agrees with the same one in `erlang`; the special forms do their own thing.
%% otp: 29
-module(match_functions).
-export([main/1]).

main(_) ->
    Unary = [
        '+', '-', abs, bit_size, 'bnot', byte_size, ceil, float, floor, hd, is_atom, is_binary, is_bitstring,
        is_boolean, is_float, is_function, is_integer, is_list, is_map, is_number, is_pid, is_port, is_reference,
        is_tuple, length, map_size, node, 'not', round, size, tl, trunc, tuple_size
    ],
    Binary = [
        '*', '+', '-', '/', '/=', '<', '=/=', '=:=', '=<', '==', '>', '>=', 'and', 'band', binary_part, 'bor', 'bsl',
        'bsr', 'bxor', 'div', element, is_function, is_map_key, map_get, max, min, 'or', 'rem', 'xor'
    ],
    Values = [1, 2, 1 bsl 64, 2.5, true, false, [a, "b"], {1, 2}, #{1 => [x]}, binary:copy(<<"ab">>, 50), fun main/1],
    Calls =
        [{self, []}, {node, []}, {is_record, [{r, 1}, r, 2]}, {is_integer, [2, 1, 3]}] ++
            [{binary_part, [<<"ab">>, 1, 1]}, {length, [lists:seq(1, 5000)]}] ++
            [{Name, [A]} || Name <- Unary, A <- Values] ++ [{Name, [A, B]} || Name <- Binary, A <- Values, B <- Values],
    Table = ets:new(table, []),
    io:format("differ: ~0p~n", [[Call || Call <- Calls, not agrees(Table, Call)]]),
    ets:insert(Table, {key, [a]}),
    [
        io:format("~0p: ~0p~n", [Body, select(Table, [{{'$2', '$1'}, [], Body}])])
     || Body <- [
            [{'andalso', true, true, '$1'}],
            [{'andalso', false, {hd, 1}}],
            [{'orelse', '$1', true}],
            [{{{'orelse', false, {'andalso', true, false}}, {'orelse', true}}}],
            [{'and', true, true, false}],
            [{'or', true, '$1'}],
            [{'and'}],
            [{'xor', true, true, true}],
            [{{{hd, 1}, '$$', '$_'}}],
            [first, [{hd, '$1'} | '$2']],
            ['$3', last],
            [#{'$2' => {{'$1'}}, "text" => '$01'}],
            [{}],
            [{{}}],
            [{const, a, b}],
            [{atom_to_list, '$2'}],
            [{is_record, '$1', r}],
            [{return_trace}]
        ]
    ],
    Deep = fun(Bottom) -> lists:foldl(fun(_, Inner) -> [Inner] end, Bottom, lists:seq(1, 500)) end,
    ets:insert(Table, {deep, Deep(bottom)}),
    io:format("deep: ~p~n", [ets:select(Table, [{{deep, Deep('$1')}, [], [Deep('$1')]}]) =:= [Deep(bottom)]]),
    io:format("test_ms: ~0p~n", [{ets:test_ms({a}, [{{b}, [], [1]}]), element(1, ets:test_ms({a}, [bad]))}]).

%% The row is gone by the time that the result is compared, so a result that still points into it shows.
agrees(Table, {Name, Arguments}) ->
    Variables = lists:sublist(['$1', '$2', '$3'], length(Arguments)),
    ets:insert(Table, {key, Arguments}),
    Found = select(Table, [{{key, Variables}, [], [list_to_tuple([Name | Variables])]}]),
    ets:delete(Table, key),
    try apply(erlang, Name, Arguments) of
        Expected -> Found =:= [Expected]
    catch
        error:_ -> Found =:= ['EXIT']
    end.

select(Table, Spec) ->
    try
        ets:select(Table, Spec)
    catch
        error:Reason -> Reason
    end.
