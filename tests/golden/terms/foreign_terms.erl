%% Identities of other nodes, records and damaged input, through the external format, comparison, hashing and display.
%% otp: 29
-module(foreign_terms).
-export([main/1]).

main(_) ->
    Node = <<119, 3, "a@b">>,
    Other = <<119, 3, "a@c">>,
    Here = <<119, 13, "nonode@nohost">>,
    Encodings = [<<88, Node/binary, 1:32, 2:32, 3:32>>, <<88, Other/binary, 0:32, 2:32, 3:32>>,
                 <<88, Node/binary, 9:32, 1:32, 3:32>>, <<88, Node/binary, 1:32, 2:32, 4:32>>,
                 <<103, Node/binary, 1:32, 2:32, 3>>, <<103, Node/binary, 1:32, 2:32, 4>>,
                 <<102, Node/binary, 7:32, 1>>, <<89, Other/binary, 6:32, 1:32>>,
                 <<120, Node/binary, 1:32, 2:32, 1:32>>,
                 <<114, 2:16, Node/binary, 1, 5:32, 6:32>>, <<90, 3:16, Other/binary, 1:32, 1:32, 2:32, 3:32>>,
                 <<90, 5:16, Node/binary, 1:32, 1:160>>, <<90, 6:16, Node/binary, 1:32, 1:192>>,
                 <<90, 3:16, Here/binary, 0:32, 1:32, 2:32, 16#F0000000:32>>,
                 <<77, 1:32, 8, 255>>, <<77, 1:32, 0, 255>>, <<77, 1:32, 9, 255>>, <<77, 1:32, 1, 255>>,
                 <<108, 0:32, 97, 1>>, <<107, 0:16>>, <<105, 1:32, 106>>, <<110, 2, 1, 0, 0>>, <<111, 9:32, 0, 1:72>>,
                 <<100, 256:16, 0:2048>>, <<115, 1, 233>>, <<118, 2:16, 233/utf8>>, <<99, "junk", 0:216>>,
                 <<113, 119, 1, "m", 119, 1, "f", 97, 2>>, <<113, 97, 1, 119, 1, "f", 97, 2>>,
                 <<80, 2:32, (zlib:compress(<<97, 1>>))/binary>>, <<80, 3:32, (zlib:compress(<<97, 1>>))/binary>>,
                 <<80, 16#FFFFFFFF:32, 0>>],
    Terms = lists:append([decode(Bytes) || Bytes <- Encodings]),
    io:format("order: ~w~n", [[Index || {_, Index} <- lists:sort(lists:zip(Terms, lists:seq(1, length(Terms))))]]),
    Records = [records:create(Module, Name, Fields, #{is_exported => Exported})
               || {Module, Name, Fields, Exported} <- [{b, a, [], true}, {a, b, [{y, 0}, {x, 1}], true},
                                                       {a, b, [{x, 2}, {y, 0}], true}, {a, b, [{z, 1}], true},
                                                       {a, b, [{x, 3}, {y, 0}], false}, {a, a, [{x, [1.0]}], true}]],
    io:format("records: ~w~n", [lists:sort([#{}, {a} | Records])]),
    io:format("encoded: ~w~n", [term_to_binary(lists:nth(2, Records))]),
    io:format("decoded: ~w~n", [binary_to_term(term_to_binary(Records)) =:= Records]),
    Sorted = term_to_binary(maps:from_keys([0.5 | lists:seq(1, 40)], []), [deterministic]),
    io:format("deterministic: ~w~n", [Sorted]),
    Shown = [1.5, -7, 1 bsl 70, "a\"\n", [1, 2 | c], 'A b', 'a\n\'', a@b, <<"ab">>, <<1, 2:3>>, {}, #{1 => {a}},
             fun lists:sum/1, hd(Records), lists:last(Records)],
    [io:format("text: ~ts~n", [erts_internal:term_to_string(Term)]) || Term <- Shown].

decode(Bytes) ->
    try binary_to_term(<<131, Bytes/binary>>) of
        Term ->
            Hashes = [apply(erlang, Hash, [Term, 1 bsl 32]) || Hash <- [phash, phash2]],
            io:format("~w ~w~n", [term_to_binary(Term), Hashes]),
            [Term]
    catch
        error:badarg ->
            io:format("refused ~W~n", [Bytes, 20]),
            []
    end.
