%% The builtins over terms give OTP's results, error reasons, stack frames and explanations.
%% otp: 29
-module(term_builtin_errors).
-export([main/1]).

main(_) ->
    Groups = [lists(), tuples(), predicates(), atoms(), maps(), external(), hashes(), records()],
    [show(M, F, Arguments) || Group <- Groups, {M, F, Calls} <- Group, Arguments <- Calls].

lists() ->
    Pairs = [[[], a], [[1, 2], []], [[1], b], [a, []], [[1 | 2], []], [[1 | 2], [3]], [[1], [1 | 2]], [[], [1 | 2]]],
    Keyed = [x, {}, {1.0, a}, {1, b}, {k, c}],
    Searches = [[1, 1, Keyed], [k, 1, Keyed], [c, 2, Keyed], [c, 3, Keyed], [k, 0, Keyed], [k, a, Keyed],
                [k, 1 bsl 64, Keyed], [k, 1, [{k} | x]], [z, 1, [{k} | x]], [k, 1, x]],
    [{erlang, F, [[[]], [[a | b]], [[a, b]], [a]]} || F <- [hd, tl, length]] ++
        [{erlang, F, Pairs} || F <- ['++', '--', append, subtract]] ++
        [{erlang, '--', [[[1, 1.0, 2, 1, {a}, 1], [1, {a}, 1, 3]], [[0.0, -0.0], [-0.0]],
                         ["mississippi river", "sip sip sip rv"], [[{N} || N <- "abcabc"], [{N} || N <- "xxxxxxcaa"]]]},
         {lists, reverse, Pairs},
         {lists, member, [[1, [1.0]], [{a}, [x, {a}]], [a, [a | b]], [b, [a | b]], [a, a], [a, []]]}] ++
        [{lists, F, Searches} || F <- [keyfind, keymember, keysearch]].

tuples() ->
    Positions = [-1, 0, 1, 2, 3, 4, 1 bsl 64, 1.0],
    [{erlang, F, [[P, {a, b}] || P <- Positions] ++ [[1, [a]]]} || F <- [element, delete_element]] ++
        [{erlang, F, [[P, {a, b}, x] || P <- Positions] ++ [[1, [a], x]]} || F <- [setelement, insert_element]] ++
        [{erlang, F, [[{}], [{a, b}], [<<1, 2:3>>], [[a]], [[a | b]], [#{}]]}
         || F <- [size, tuple_size, tuple_to_list, list_to_tuple]] ++
        [{erlang, append_element, [[{}, a], [{a}, b], [a, b]]},
         {erlang, make_tuple, [[0, a], [2, a], [-1, a], [1 bsl 24, a], [a, a]]},
         {erlang, make_tuple, [[3, a, L] || L <- [[], [{1, x}, {3, y}, {1, z}], [{0, x}], [{4, x}], [x],
                                                  [{1, x} | y], x]]}].

predicates() ->
    Record = records:create(m, r, [], #{is_exported => true}),
    Numbers = [[1, 1.0], [1.0, 1], [0.0, -0.0], [2, 1.5], [(1 bsl 53) + 1, float(1 bsl 53)], [#{1 => a}, #{1.0 => a}]],
    [{erlang, F, Numbers} || F <- ['==', '/=', '=:=', '=/=', '<', '>', '=<', '>=', min, max]] ++
        [{erlang, F, [[true, false], [true, true], [false, false], [true, 1], [a, false]]}
         || F <- ['and', 'or', 'xor']] ++
        [{erlang, 'not', [[true], [false], [a]]},
         {erlang, node, [[], [a]]},
         {erlang, is_function, [[F, A] || F <- [fun lists:sum/1, a], A <- [1, 0, -1, 257, 1 bsl 64, -(1 bsl 64), a]]},
         {erlang, is_integer, [[1, 1, 1], [0, 1, 2], [1 bsl 64, 0, 1 bsl 65], [1.0, 0, 2], [1, 0.0, 2], [a, 0, b]]},
         {erlang, is_record, [[Record], [{r}], [Record, r], [Record, m], [{r}, r], [{}, r], [{r}, 1], [Record, m, r],
                              [Record, r, 1], [{r}, r, 1], [{r}, r, 0], [{r}, r, -1], [{r}, r, 1 bsl 64], [{r}, 1, 1],
                              [{r}, r, r], [{r}, r, 1.0]]}].

atoms() ->
    Lists = [[L] || L <- ["ok", "", [233], [16#20AC], [16#D800], [16#110000], [-1], [a], "ok" ++ x, ok,
                          lists:duplicate(256, $a), lists:duplicate(255, $a) ++ [a]]],
    Binaries = [<<"ok">>, <<233>>, <<233/utf8>>, <<16#20AC/utf8>>, <<16#E2, 16#82>>, <<1:7>>, "ok",
                binary:copy(<<"a">>, 256), binary:copy(<<233/utf8>>, 256), binary:copy(<<255>>, 256),
                binary:copy(<<255>>, 2000)],
    Decodings = [[B | Encoding] || B <- Binaries, Encoding <- [[], [latin1], [unicode]]] ++ [[<<"ok">>, utf16]],
    [{erlang, list_to_existing_atom, [["never seen before"] | Lists]},
     {erlang, list_to_atom, Lists},
     {erlang, binary_to_existing_atom, [[<<"never seen either">>]]},
     {erlang, binary_to_atom, Decodings},
     {erlang, binary_to_existing_atom, Decodings},
     {erlang, atom_to_list, [['\x{20AC}'], [''], ["a"]]},
     {erlang, atom_to_binary, [[A | E] || A <- ['\x{E9}', '\x{20AC}', 1], E <- [[], [latin1], [utf8], [other]]]}].

maps() ->
    Map = #{1 => a, {2} => b},
    Lookups = [[1, Map], [1.0, Map], [{2}, Map], [1, []]],
    [{maps, F, Lookups} || F <- [get, find, is_key, remove, take]] ++
        [{erlang, F, Lookups} || F <- [map_get, is_map_key]] ++
        [{maps, F, [[Key, new, M] || [Key, M] <- Lookups]} || F <- [put, update]] ++
        [{M, F, [[Map], [#{}], [a]]}
         || {M, F} <- [{maps, keys}, {maps, values}, {maps, to_list}, {erlang, map_size}]] ++
        [{maps, merge, [[Map, #{1 => c, 3 => d}], [Map, a], [a, Map], [a, b]]},
         {maps, from_list, [[[]], [[{1, a}, {1, b}]], [[{1, a} | b]], [[{1}]], [a]]},
         {maps, from_keys, [[[], v], [[1, 1.0, 1], v], [[1 | 2], v], [a, v]]},
         {maps, next, [[[[{2}, 1] | Map]], [[[3] | Map]], [[[] | Map]], [[-1 | Map]]]},
         {erts_internal, mc_iterator, [[Map], [a], [none], [{1, 2, none}], [{1, 2, 3}], [[0 | Map]], [[0 | a]]]}].

external() ->
    Options = [[], [{minor_version, 0}], [{minor_version, 1}], [{minor_version, 3}], [compressed], [{compressed, 0}],
               [{compressed, 10}], [deterministic], [local, deterministic], [other], [compressed | a], a],
    Term = {'\x{E9}', '\x{20AC}', 1.5},
    [{erlang, F, [[Term, O] || O <- Options]} || F <- [term_to_binary, external_size]] ++
        %% When it compresses, OTP gives a bare binary; Clause gives the list that the manual promises.
        [{erlang, term_to_iovec, [[Term, O] || O <- Options -- [[compressed]]]}] ++
        [{erlang, binary_to_term, [[B | O]
                                   || B <- [<<131, 97, 1, 0>>, <<131, 97>>, <<97, 1>>, <<>>, <<131, 106, 0:1>>, a],
                                      O <- [[], [[used]], [[safe, used]], [[other]], [a]]]}].

hashes() ->
    [{erlang, F, [[a, Range] || Range <- [0, 1, 1 bsl 32, (1 bsl 32) + 1, -1, 1.0]]} || F <- [phash, phash2]].

records() ->
    Public = #{is_exported => true},
    Record = records:create(m, r, [{y, 1}, {x, 2}], Public),
    [{records, F, [[Record], [{r}]]} || F <- [get_module, get_name, get_field_names, is_exported]] ++
        [{records, get, [[x, Record], [z, Record], [1, Record], [x, {r}]]},
         {records, create, [[1, r, [], Public], [m, 1, [], Public], [m, r, x, Public], [m, r, [x], Public],
                            [m, r, [{1, 1}], Public], [m, r, [{x, 1}, {x, 2}], Public], [m, r, [], x], [m, r, [], #{}],
                            [m, r, [], #{is_exported => 1}]]},
         {records, update, [[Record, m, r, #{x => 3}], [Record, m, r, #{}], [Record, m, q, #{}], [Record, q, r, #{}],
                            [Record, m, r, #{z => 1}], [Record, m, r, x], [{r}, m, r, #{}]]},
         {records, get_definition, [[m, r], [?MODULE, r], [1, r]]}].

show(Module, Function, Arguments) ->
    Outcome =
        try
            apply(Module, Function, Arguments)
        catch
            error:Reason:Stack -> {error, Reason, explain(Reason, Stack)}
        end,
    io:format("~w:~w~0P -> ~0P~n", [Module, Function, Arguments, 12, Outcome, 60]).

explain(Reason, [{Module, Function, _, Location} | _] = Stack) ->
    case proplists:get_value(error_info, Location) of
        #{module := Explainer} ->
            Notes = maps:to_list(Explainer:format_error(Reason, Stack)),
            {Module, Function, [{Where, unicode:characters_to_list(Text)} || {Where, Text} <- lists:sort(Notes)]};
        undefined ->
            {Module, Function}
    end.
