%% Nanoseconds for each of many builtins and language features, on a small and a large input.
%% Arguments: milliseconds a batch, then the rows to run (all by default). Each figure is the best of nine batches.
-module(sweep).
-export([main/1, id/1, pair/2]).

-record(wide, {a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10}).

%% A row: the name, the small and the large N, an input X made from N, and the operation on X.
-define(OP(Name, Sizes, Input, Body),
        {Name, Sizes, fun(N) -> _ = N, X = ?MODULE:id(Input), fun() -> _ = X, Body end end}).
%% The same, with the input taken apart by a pattern.
-define(OP(Name, Sizes, Pattern, Input, Body),
        {Name, Sizes, fun(N) -> _ = N, Pattern = ?MODULE:id(Input), fun() -> Body end end}).
-define(L, [8, 2000]).
-define(B, [16, 65536]).
-define(D, [2, 200]).
-define(ONE, [1]).

main([]) ->
    main(["3"]);
main([Batch | Names]) ->
    Rows = lists:append([maps(), lists(), binaries(), bit_syntax(), text(), terms(), numbers(), control(),
                         concurrency(), shared(), tables(), libraries(), system()]),
    [report(Name, N, Setup, list_to_integer(Batch) * 1000000)
     || {Name, Sizes, Setup} <- Rows, N <- Sizes, is_chosen(label(Name, N), Names)],
    ok.

%% A name with a size stands for one row, and one without for every row that starts with it.
is_chosen(_, []) ->
    true;
is_chosen(Label, Names) ->
    lists:member(Label, Names) orelse
        lists:any(fun(Name) -> not lists:member($/, Name) andalso lists:prefix(Name, Label) end, Names).

label(Name, N) -> lists:concat([Name, "/", N]).

report(Name, N, Setup, Batch) ->
    {_, Monitor} = spawn_monitor(fun() -> exit({ns, measure(Setup(N), 1, Batch)}) end),
    receive
        {'DOWN', Monitor, _, _, {ns, Time}} -> io:format("~s ~.1f~n", [label(Name, N), Time]);
        {'DOWN', Monitor, _, _, Reason} -> io:format("~s failed ~0P~n", [label(Name, N), Reason, 12])
    end.

measure(Operation, Count, Batch) ->
    case min(time(Operation, Count), time(Operation, Count)) of
        Time when Time < Batch div 2 -> measure(Operation, Count * 2, Batch);
        _ -> lists:min([time(Operation, Count) || _ <- lists:seq(1, 9)]) / Count
    end.

time(Operation, Count) ->
    Start = erlang:monotonic_time(nanosecond),
    repeat(Operation, Count),
    erlang:monotonic_time(nanosecond) - Start.

repeat(_, 0) -> ok;
repeat(Operation, Count) -> Operation(), repeat(Operation, Count - 1).

id(X) -> X.
pair(A, B) -> {A, B}.

seq(N) -> lists:seq(1, N).
shuffled(N) -> [K * 7919 rem 10007 || K <- seq(N)].
pairs(N) -> [{K, K} || K <- seq(N)].
key(K) -> <<"key_", (integer_to_binary(K))/binary>>.
atom(K) -> binary_to_atom(key(K)).
map(N) -> maps:from_list(pairs(N)).
map(N, Key) -> maps:from_list([{Key(K), K} || K <- seq(N)]).
tuple_key(K) -> {var, K, name}.
chars(N) -> lists:sublist(lists:append(lists:duplicate(N div 20 + 1, "alpha beta, gamma 12\n")), N).
ascii(N) -> list_to_binary(chars(N)).
utf8(N) -> binary:copy(<<"aåb€ cdé f12"/utf8>>, N div 16).
tree(N) -> [{item, K, key(K), "text", #{id => K, score => K / 3}} || K <- seq(N)].
copy(Term) -> binary_to_term(term_to_binary(Term)).
big(N) -> binary:decode_unsigned(element(1, rand:bytes_s(N * 8, rand:seed_s(exsss, N)))).

maps() ->
    [?OP(maps_get_int, ?L, map(N), maps:get(5, X)),
     ?OP(maps_get_atom, [8, 30, 2000], {M, K}, {map(N, fun atom/1), atom(7)}, maps:get(K, M)),
     ?OP(maps_get_binary, [8, 30, 2000], {M, K}, {map(N, fun key/1), key(7)}, maps:get(K, M)),
     ?OP(maps_get_tuple, [8, 30, 2000], {M, K}, {map(N, fun tuple_key/1), tuple_key(id(7))}, maps:get(K, M)),
     ?OP(maps_find_missing, ?L, map(N, fun atom/1), maps:find(missing, X)),
     ?OP(maps_put_new_atom, [8, 30, 2000], map(N, fun atom/1), maps:put(key_4x, 1, X)),
     ?OP(maps_put_new_binary, [8, 30, 2000], map(N, fun key/1), maps:put(~"key_4x", 1, X)),
     ?OP(maps_put_new_tuple, [8, 30, 2000], map(N, fun tuple_key/1), maps:put({var, 5, x}, 1, X)),
     ?OP(maps_update, ?L, map(N, fun atom/1), X#{key_3 := 0, key_5 := 0}),
     ?OP(maps_remove, ?L, map(N), maps:remove(5, X)),
     ?OP(maps_take, ?L, map(N, fun atom/1), maps:take(key_5, X)),
     ?OP(maps_merge, ?L, {A, B}, {map(N), map(N, fun(K) -> 2 * K end)}, maps:merge(A, B)),
     ?OP(maps_merge_atoms, [8, 20], {A, B}, {map(N, fun atom/1), map(3, fun atom/1)}, maps:merge(A, B)),
     ?OP(maps_merge_one, ?L, {A, B}, {map(N), #{0 => 0}}, maps:merge(A, B)),
     ?OP(maps_from_list, [8, 30, 2000], [{K, K} || K <- shuffled(N)], maps:from_list(X)),
     ?OP(maps_from_list_atoms, [8, 30], [{atom(K), K} || K <- shuffled(N)], maps:from_list(X)),
     ?OP(maps_from_list_binaries, [8, 30, 2000], [{key(K), K} || K <- shuffled(N)], maps:from_list(X)),
     ?OP(maps_from_keys, ?L, shuffled(N), maps:from_keys(X, [])),
     ?OP(maps_to_list, ?L, map(N), maps:to_list(X)),
     ?OP(maps_keys, ?L, map(N), maps:keys(X)),
     ?OP(maps_values, ?L, map(N), maps:values(X)),
     ?OP(maps_fold, ?L, map(N), maps:fold(fun(_, V, A) -> V + A end, 0, X)),
     ?OP(maps_map, ?L, map(N), maps:map(fun(_, V) -> V + 1 end, X)),
     ?OP(maps_filter, ?L, map(N), maps:filter(fun(_, V) -> V band 1 =:= 0 end, X)),
     ?OP(maps_ordered_iterator, ?L, map(N), maps:to_list(maps:iterator(X, ordered))),
     ?OP(maps_equal, ?L, {A, B}, {map(N), map(N)}, A =:= B),
     ?OP(maps_compare, ?L, {A, B}, {map(N), (map(N))#{N := 0}}, A < B),
     ?OP(maps_literal, ?ONE, N, #{id => X, name => X, kind => X}),
     ?OP(sets_union, ?L, {A, B}, {sets:from_list(seq(N)), sets:from_list(shuffled(N))}, sets:union(A, B))].

lists() ->
    [?OP(length, ?L, seq(N), length(X)),
     ?OP(append, ?L, seq(N), X ++ X),
     ?OP(subtract, ?L, {A, B}, {seq(N), shuffled(N)}, A -- B),
     ?OP(lists_reverse, ?L, seq(N), lists:reverse(X)),
     ?OP(lists_member, ?L, seq(N), lists:member(0, X)),
     ?OP(lists_member_binary, ?L, [key(K) || K <- seq(N)], lists:member(~"key_0", X)),
     ?OP(lists_member_tuple, ?L, pairs(N), lists:member({0, 0}, X)),
     ?OP(lists_keyfind_atom, ?L, [{atom(K), K} || K <- seq(N)], lists:keyfind(none, 1, X)),
     ?OP(lists_keyfind_int, ?L, pairs(N), lists:keyfind(0, 1, X)),
     ?OP(lists_keyfind_binary, ?L, [{key(K), K} || K <- seq(N)], lists:keyfind(~"key_0", 1, X)),
     ?OP(lists_keyfind_string, ?L, [{integer_to_list(K), K} || K <- seq(N)], lists:keyfind("0", 1, X)),
     ?OP(lists_keystore, ?L, pairs(N), lists:keystore(0, 1, X, {0, 0})),
     ?OP(lists_sort, ?L, shuffled(N), lists:sort(X)),
     ?OP(lists_sort_tuples, ?L, [tuple_key(K) || K <- shuffled(N)], lists:sort(X)),
     ?OP(lists_sort_binaries, ?L, [key(K) || K <- shuffled(N)], lists:sort(X)),
     ?OP(lists_sort_atoms, ?L, [atom(K) || K <- shuffled(N)], lists:sort(X)),
     ?OP(lists_sort_strings, ?L, [binary_to_list(key(K)) || K <- shuffled(N)], lists:sort(X)),
     ?OP(lists_flatten, ?L, [[K, [K]] || K <- seq(N)], lists:flatten(X)),
     ?OP(lists_foldl, ?L, seq(N), lists:foldl(fun(K, A) -> K + A end, 0, X)),
     ?OP(lists_map, [8, 2000, 200000], seq(N), lists:map(fun(K) -> {K} end, X)),
     ?OP(list_to_tuple, ?L, seq(N), list_to_tuple(X)),
     ?OP(tuple_to_list, ?L, list_to_tuple(seq(N)), tuple_to_list(X)),
     ?OP(setelement, ?L, list_to_tuple(seq(N)), setelement(3, X, 0)),
     ?OP(make_tuple, ?L, N, erlang:make_tuple(X, 0)),
     ?OP(append_element, ?L, list_to_tuple(seq(N)), erlang:append_element(X, 0)),
     ?OP(record_update, ?ONE, #wide{}, X#wide{c = 0, h = X#wide.a})].

binaries() ->
    [?OP(binary_to_list, ?B, ascii(N), binary_to_list(X)),
     ?OP(list_to_binary, ?B, chars(N), list_to_binary(X)),
     ?OP(iolist_to_binary, ?L, [[key(K), $,, "ab"] || K <- seq(N)], iolist_to_binary(X)),
     ?OP(iolist_size, ?L, [[key(K), $,, "ab"] || K <- seq(N)], iolist_size(X)),
     ?OP(iolist_to_iovec, ?L, [[key(K), $,] || K <- seq(N)], erlang:iolist_to_iovec(X)),
     ?OP(binary_part, ?B, ascii(N), binary_part(X, 2, byte_size(X) - 4)),
     ?OP(split_binary, ?B, ascii(N), split_binary(X, 5)),
     ?OP(binary_at, ?B, ascii(N), binary:at(X, 5)),
     ?OP(binary_copy, ?B, ascii(N), binary:copy(X)),
     ?OP(binary_copy_times, ?B, N, binary:copy(~" ", X)),
     ?OP(binary_match, ?B, ascii(N), binary:match(X, ~"gammon")),
     ?OP(binary_match_several, ?B, ascii(N), binary:match(X, [~"<", ~">", ~"&amp"])),
     ?OP(binary_match_compiled, ?B, {B, P}, {ascii(N), binary:compile_pattern([~"<", ~">", ~"&amp"])},
         binary:match(B, P)),
     ?OP(binary_compile_pattern, [2, 25], [key(K) || K <- seq(N)], binary:compile_pattern(X)),
     ?OP(binary_matches, ?B, ascii(N), binary:matches(X, ~"a")),
     ?OP(binary_split, ?B, ascii(N), binary:split(X, ~" ", [global])),
     ?OP(binary_replace, ?B, ascii(N), binary:replace(X, ~"beta", ~"b", [global])),
     ?OP(binary_common_prefix, ?B, [ascii(N), ascii(N)], binary:longest_common_prefix(X)),
     ?OP(binary_encode_hex, ?B, ascii(N), binary:encode_hex(X)),
     ?OP(binary_decode_unsigned, [8, 1024], ascii(N), binary:decode_unsigned(X)),
     ?OP(binary_equal, ?B, {A, B}, {ascii(N), ascii(N)}, A =:= B),
     ?OP(base64_encode, ?B, ascii(N), base64:encode(X)),
     ?OP(base64_decode, ?B, base64:encode(ascii(N)), base64:decode(X)),
     ?OP(decode_packet_http, ?ONE, ~"Content-Type: text/html\r\n\r\n", erlang:decode_packet(httph_bin, X, []))].

bit_syntax() ->
    [?OP(bits_scan_bytes, ?B, ascii(N), sum_bytes(X, 0)),
     ?OP(bits_scan_utf8, ?B, utf8(N), sum_utf8(X, 0)),
     ?OP(bits_scan_unaligned, ?B, ascii(N), [K || <<K:5>> <= X]),
     ?OP(bits_scan_floats, ?B, << <<K/float>> || K <- seq(N div 8) >>, [F || <<F/float>> <= X]),
     ?OP(bits_variable_width, ?B, {B, W}, {ascii(N), 11}, [K || <<K:W>> <= B]),
     ?OP(bits_comprehension, ?B, ascii(N), << <<(K bxor 1)>> || <<K>> <= X >>),
     ?OP(bits_append_bytes, ?B, chars(N), lists:foldl(fun(K, A) -> <<A/binary, K>> end, <<>>, X)),
     ?OP(bits_append_utf8, ?B, chars(N), lists:foldl(fun(K, A) -> <<A/binary, (K + 200)/utf8>> end, <<>>, X)),
     ?OP(bits_append_binaries, ?L, [key(K) || K <- seq(N)],
         lists:foldl(fun(K, A) -> <<A/binary, K/binary>> end, <<>>, X)),
     ?OP(bits_append_unaligned, ?L, seq(N), lists:foldl(fun(K, A) -> <<A/bits, K:11>> end, <<>>, X)),
     ?OP(bits_concatenate, ?B, ascii(N), <<"<", X/binary, ">", X/binary>>),
     ?OP(bits_concatenate_first, ?B, ascii(N), <<X/binary, "!">>),
     ?OP(bits_shift, ?B, ascii(N), <<1:3, X/binary>>),
     ?OP(bits_build_header, ?ONE, N, <<4:4, X:4, X:8, X:16, X:32/little, X:64>>),
     ?OP(bits_list_to_bitstring, ?L, [<<K:11>> || K <- seq(N)], list_to_bitstring(X))].

sum_bytes(<<K, Rest/binary>>, Sum) -> sum_bytes(Rest, Sum + K);
sum_bytes(<<>>, Sum) -> Sum.

sum_utf8(<<K/utf8, Rest/binary>>, Sum) -> sum_utf8(Rest, Sum + K);
sum_utf8(<<>>, Sum) -> Sum.

text() ->
    [?OP(unicode_to_list, ?B, utf8(N), unicode:characters_to_list(X)),
     ?OP(unicode_list_to_binary, ?B, unicode:characters_to_list(utf8(N)), unicode:characters_to_binary(X)),
     ?OP(unicode_validate, ?B, utf8(N), unicode:characters_to_binary(X)),
     ?OP(unicode_validate_ascii, ?B, ascii(N), unicode:characters_to_binary(X)),
     ?OP(unicode_deep, ?L, [[key(K), "ab"] || K <- seq(N)], unicode:characters_to_binary(X)),
     ?OP(unicode_utf16, ?B, utf8(N), unicode:characters_to_binary(X, utf8, utf16)),
     ?OP(unicode_nfc, ?B, utf8(N), unicode:characters_to_nfc_binary(X)),
     ?OP(string_length, ?B, utf8(N), string:length(X)),
     ?OP(string_uppercase, ?B, utf8(N), string:uppercase(X)),
     ?OP(string_lexemes, ?B, ascii(N), string:lexemes(X, ", ")),
     ?OP(atom_to_list, ?ONE, some_atom_name, atom_to_list(X)),
     ?OP(atom_to_binary, ?ONE, some_atom_name, atom_to_binary(X)),
     ?OP(list_to_atom, ?ONE, "some_atom_name", list_to_atom(X)),
     ?OP(binary_to_existing_atom, ?ONE, ~"some_atom_name", binary_to_existing_atom(X)),
     ?OP(pid_to_list, ?ONE, self(), pid_to_list(X)),
     ?OP(format_p, ?D, tree(N), io_lib:format("~p", [X])),
     ?OP(format_w, ?D, tree(N), io_lib:format("~w", [X]))].

terms() ->
    [?OP(term_to_binary, ?D, tree(N), term_to_binary(X)),
     ?OP(term_to_binary_string, ?B, chars(N), term_to_binary(X)),
     ?OP(term_to_binary_compressed, ?D, tree(N), term_to_binary(X, [compressed])),
     ?OP(term_to_binary_deterministic, ?L, map(N), term_to_binary(X, [deterministic])),
     ?OP(binary_to_term, ?D, term_to_binary(tree(N)), binary_to_term(X)),
     ?OP(binary_to_term_atoms, ?L, term_to_binary([atom(K) || K <- seq(N)]), binary_to_term(X)),
     ?OP(binary_to_term_map, ?L, term_to_binary(map(N)), binary_to_term(X)),
     ?OP(external_size, ?D, tree(N), erlang:external_size(X)),
     ?OP(phash2_int, ?ONE, N, erlang:phash2(X, 64)),
     ?OP(phash2_atom, ?ONE, some_atom_name, erlang:phash2(X)),
     ?OP(phash2_tuple, ?ONE, {user, N}, erlang:phash2(X)),
     ?OP(phash2_binary, ?B, ascii(N), erlang:phash2(X)),
     ?OP(phash2_string, ?B, chars(N), erlang:phash2(X)),
     ?OP(phash2_tree, ?D, tree(N), erlang:phash2(X)),
     ?OP(equal_tree, ?D, {A, B}, {tree(N), copy(tree(N))}, A =:= B),
     ?OP(compare_tree, ?D, {A, B}, {tree(N), copy(tree(N))}, A < B),
     ?OP(equal_tuple, ?ONE, {A, B}, {{var, N, x}, copy({var, N, x})}, A =:= B),
     ?OP(equal_string, ?B, {A, B}, {chars(N), copy(chars(N))}, A =:= B),
     ?OP(compare_atoms, ?ONE, {A, B}, {alpha, beta}, A < B),
     ?OP(crc32, ?B, ascii(N), erlang:crc32(X)),
     ?OP(adler32, ?B, ascii(N), erlang:adler32(X)),
     ?OP(md5, ?B, ascii(N), erlang:md5(X)),
     ?OP(garbage_collect, [2, 2000], tree(N), erlang:garbage_collect())].

numbers() ->
    [?OP(big_add, ?D, big(N), X + X),
     ?OP(big_multiply, ?D, big(N), X * (X + 1)),
     ?OP(big_divide, ?D, {A, B}, {big(2 * N), big(N)}, A div B),
     ?OP(big_shift, ?D, big(N), (X bsl 13) bxor X),
     ?OP(big_to_text, ?D, big(N), integer_to_binary(X)),
     ?OP(big_from_text, ?D, integer_to_binary(big(N)), binary_to_integer(X)),
     ?OP(hash_64_bits, ?ONE, 16#cbf29ce484222325, ((X bxor 97) * 16#100000001b3) band 16#ffffffffffffffff),
     ?OP(integer_to_binary, ?ONE, 1234567, integer_to_binary(X)),
     ?OP(integer_to_list, ?ONE, 1234567, integer_to_list(X)),
     ?OP(integer_to_hex, ?ONE, 1234567, integer_to_list(X, 16)),
     ?OP(binary_to_integer, ?ONE, ~"1234567", binary_to_integer(X)),
     ?OP(list_to_integer, ?ONE, "1234567", list_to_integer(X)),
     ?OP(float_to_short, ?ONE, 1234.5678, float_to_binary(X, [short])),
     ?OP(float_to_decimals, ?ONE, 1234.5678, float_to_binary(X, [{decimals, 2}])),
     ?OP(float_to_list, ?ONE, 1234.5678, float_to_list(X)),
     ?OP(binary_to_float, ?ONE, ~"1234.5678", binary_to_float(X)),
     ?OP(float_round, ?ONE, 1234.5678, round(X) + trunc(X) + floor(X)),
     ?OP(math_functions, ?ONE, 1.5, math:pow(X, X) + math:log(X) + math:sin(X)),
     ?OP(rand_uniform, ?ONE, 1000, rand:uniform(X))].

control() ->
    [?OP(empty, ?ONE, N, X),
     ?OP(throw_catch, [1, 100], N, try deep(X, fun() -> throw(ball) end) catch ball -> ok end),
     ?OP(error_catch, [1, 100], N, try deep(X, fun() -> error(oops) end) catch error:oops -> ok end),
     ?OP(error_stacktrace, [1, 100], N, try deep(X, fun() -> error(oops) end) catch error:oops:Stack -> Stack end),
     ?OP(badarg_catch, ?ONE, ~"x", try binary_to_integer(X) catch error:badarg -> ok end),
     ?OP(badmatch_catch, ?ONE, N, try {_} = X catch error:_ -> ok end),
     ?OP(reraise, ?ONE, N, try try error(X) after id(X) end catch error:_ -> ok end),
     ?OP(raise_3, ?ONE, [{m, f, 1, [{line, 1}]}], try erlang:raise(error, oops, X) catch error:_ -> ok end),
     ?OP(current_stacktrace, [1, 100], N, deep(X, fun() -> process_info(self(), current_stacktrace) end)),
     ?OP(apply_3, ?ONE, {M, F, A}, {?MODULE, pair, [1, 2]}, apply(M, F, A)),
     ?OP(apply_2, ?ONE, {F, A}, {fun pair/2, [1, 2]}, apply(F, A)),
     ?OP(call_variable_module, ?ONE, ?MODULE, X:pair(1, 2)),
     ?OP(call_variable_builtin, ?ONE, {M, F}, {erlang, abs}, M:F(1)),
     ?OP(call_external_fun, ?ONE, fun ?MODULE:pair/2, X(1, 2)),
     ?OP(call_builtin_fun, ?ONE, fun erlang:'+'/2, X(1, 2)),
     ?OP(make_closure, ?ONE, N, fun() -> X end),
     ?OP(make_external_fun, ?ONE, ?MODULE, fun X:pair/2),
     ?OP(fun_info, ?ONE, fun pair/2, erlang:fun_info(X, arity)),
     ?OP(function_exported, ?ONE, ?MODULE, erlang:function_exported(X, pair, 2)),
     ?OP(ensure_loaded, ?ONE, lists, code:ensure_loaded(X)),
     ?OP(ensure_loaded_missing, ?ONE, no_such_module, code:ensure_loaded(X)),
     ?OP(module_info_exports, ?ONE, lists, X:module_info(exports)),
     ?OP(deep_recursion, [100, 1000000], N, deep(X, fun() -> 0 end))].

deep(0, Fun) -> Fun();
deep(N, Fun) -> case deep(N - 1, Fun) of stop -> go; Other -> Other end.

concurrency() ->
    [?OP(dictionary_get, ?L, [put(atom(K), K) || K <- seq(N)], get(key_5)),
     ?OP(dictionary_put, ?L, [put(atom(K), K) || K <- seq(N)], put(key_5, 0)),
     ?OP(dictionary_tuple_key, ?L, {K, _}, {tuple_key(5), [put(tuple_key(J), J) || J <- seq(N)]}, put(K, get(K))),
     ?OP(dictionary_put_erase, ?L, [put(K, K) || K <- seq(N)], begin put(key, 0), erase(key) end),
     ?OP(make_ref, ?ONE, N, make_ref()),
     ?OP(unique_integer, ?ONE, N, erlang:unique_integer([monotonic])),
     ?OP(send_self, ?D, tree(N), begin self() ! X, receive _ -> ok end end),
     ?OP(round_trip, [0, 2, 200, 20000], {P, T}, {echo(), tree(N)}, call(P, T)),
     ?OP(round_trip_map, ?L, {P, T}, {echo(), map(N, fun key/1)}, call(P, T)),
     ?OP(round_trip_string, ?B, {P, T}, {echo(), chars(N)}, call(P, T)),
     ?OP(round_trip_binary, ?B, {P, T}, {echo(), ascii(N)}, call(P, T)),
     ?OP(selective_receive, ?L, [self() ! K || K <- seq(N)], begin self() ! last, receive last -> ok end end),
     ?OP(spawn_wait, [0, 200], tree(N),
         begin {_, M} = spawn_monitor(fun() -> id(X) end), receive {'DOWN', M, _, _, _} -> ok end end),
     ?OP(spawn_work, [1000, 100000], N,
         begin {_, M} = spawn_monitor(fun() -> tree(X) end), receive {'DOWN', M, _, _, _} -> ok end end),
     ?OP(monitor_demonitor, ?ONE, echo(), demonitor(monitor(process, X), [flush])),
     ?OP(link_unlink, ?ONE, echo(), begin link(X), unlink(X) end),
     ?OP(alias_unalias, ?ONE, N, unalias(alias())),
     ?OP(register_unregister, ?ONE, N, begin register(sweep, self()), unregister(sweep) end),
     ?OP(whereis, ?ONE, logger, whereis(X)),
     ?OP(is_process_alive, ?ONE, echo(), is_process_alive(X)),
     ?OP(process_info_other, ?ONE, echo(), process_info(X, message_queue_len)),
     ?OP(process_info_dictionary, ?ONE, echo(), process_info(X, dictionary)),
     ?OP(timer_start_cancel, [1, 20000], [erlang:send_after(99000 + K, self(), K) || K <- seq(N)],
         erlang:cancel_timer(erlang:send_after(50000, self(), tick))),
     ?OP(timer_fire, ?ONE, N, begin erlang:send_after(0, self(), tick), receive tick -> ok end end),
     ?OP(yield, ?ONE, N, erlang:yield()),
     ?OP(monotonic_time, ?ONE, N, erlang:monotonic_time()),
     ?OP(system_time, ?ONE, N, os:system_time(millisecond)),
     ?OP(universaltime, ?ONE, N, erlang:universaltime()),
     ?OP(localtime, ?ONE, N, erlang:localtime())].

echo() -> Owner = self(), spawn(fun() -> monitor(process, Owner), echo_loop() end).

echo_loop() -> receive {From, Term} -> From ! {reply, Term}, echo_loop(); _ -> ok end.

call(Pid, Term) -> Pid ! {self(), Term}, receive {reply, Reply} -> Reply end.

shared() ->
    [?OP(persistent_get, ?ONE, persistent_term:put(sweep, tree(5)), persistent_term:get(sweep)),
     ?OP(persistent_get_tuple, ?ONE, persistent_term:put({sweep, a}, tree(5)), persistent_term:get({sweep, a})),
     ?OP(persistent_put, [0, 200], tree(N), persistent_term:put(sweep, [make_ref() | X])),
     ?OP(atomics_add_get, ?ONE, atomics:new(8, []), atomics:add_get(X, 1, 1)),
     ?OP(atomics_new, ?L, N, atomics:new(X, [])),
     ?OP(counters_add, ?ONE, counters:new(8, [write_concurrency]), counters:add(X, 1, 1)),
     ?OP(application_get_env, ?ONE, kernel, application:get_env(X, logger_level)),
     ?OP(logger_disabled, ?ONE, "text", logger:debug(X)),
     ?OP(os_getenv, ?ONE, "HOME", os:getenv(X))].

tables() ->
    Kinds = [{set, [set]}, {ordered, [ordered_set]}, {bag, [bag]}, {duplicate, [duplicate_bag]},
             {concurrent, [public, {write_concurrency, true}, {read_concurrency, true}]}],
    [{lists:concat([ets_, Kind, "_", Name]), Sizes, Setup}
     || {Kind, Options} <- Kinds, {Name, Sizes, Setup} <- table_rows(Options)] ++
    [?OP(ets_update_counter, ?L, table([], N), ets:update_counter(X, 5, 1)),
     ?OP(ets_update_element, ?L, table([], N), ets:update_element(X, 5, {3, ~"new"})),
     ?OP(ets_lookup_element, ?L, table([], N), ets:lookup_element(X, 5, 2)),
     ?OP(ets_member, ?L, table([], N), ets:member(X, 5)),
     ?OP(ets_named_lookup, ?L, table([named_table], N), ets:lookup(X, 5)),
     ?OP(ets_insert_tree, ?D, {T, R}, {table([], 0), {1, tree(N)}}, ets:insert(T, R)),
     ?OP(ets_lookup_tree, ?D, begin T = table([], 0), ets:insert(T, {1, tree(N)}), T end, ets:lookup(X, 1)),
     ?OP(ets_bag_one_key, [8, 500], [{1, K} || K <- seq(N)],
         begin T = table([bag], 0), [ets:insert(T, R) || R <- X], ets:delete(T) end),
     ?OP(ets_match_bound_key, ?L, table([], N), ets:match(X, {5, '$1', '_'})),
     ?OP(ets_match_object, ?L, table([], N), ets:match_object(X, {'_', 5, '_'})),
     ?OP(ets_foldl, ?L, table([], N), ets:foldl(fun(_, A) -> A + 1 end, 0, X)),
     ?OP(ets_info_size, ?ONE, table([], N), ets:info(X, size)),
     ?OP(ets_new_delete, [0, 2000], N, ets:delete(table([], X)))].

table_rows(Options) ->
    [?OP(lookup, [8, 50000], table(Options, N), ets:lookup(X, 5)),
     ?OP(insert_delete, [8, 50000], table(Options, N),
         begin ets:insert(X, {{new, 1}, 0, a}), ets:delete(X, {new, 1}) end),
     ?OP(next, [2000], begin T = table(Options, N), {T, ets:first(T)} end, ets:next(element(1, X), element(2, X))),
     ?OP(tab2list, ?L, table(Options, N), ets:tab2list(X)),
     ?OP(select, ?L, table(Options, N), ets:select(X, [{{'$1', '$2', '_'}, [{'<', '$2', 5}], ['$1']}]))].

table(Options, N) -> Table = ets:new(sweep, Options), ets:insert(Table, [{K, K, key(K)} || K <- seq(N)]), Table.

libraries() ->
    [?OP(re_compile, ?ONE, "([a-z]+) (\\d+)$", re:compile(X)),
     ?OP(re_run_source, ?B, ascii(N), re:run(X, "b([a-z]+),")),
     ?OP(re_run_compiled, ?B, {B, {ok, P}}, {ascii(N), re:compile("[x-z]\\d+")}, re:run(B, P)),
     ?OP(re_run_fresh, ?ONE, ascii(60),
         re:run(X, element(2, re:compile(["b([a-z]+),|", integer_to_list(erlang:unique_integer())])))),
     ?OP(re_run_unicode, ?B, {B, {ok, P}}, {utf8(N), re:compile("\\d+", [unicode])}, re:run(B, P)),
     ?OP(re_replace, ?B, ascii(N), re:replace(X, "\\s+", "_", [global])),
     ?OP(re_split, ?B, ascii(N), re:split(X, ",")),
     ?OP(zlib_compress, ?B, ascii(N), zlib:compress(X)),
     ?OP(zlib_gunzip, ?B, zlib:gzip(ascii(N)), zlib:gunzip(X)),
     ?OP(crypto_sha256, ?B, ascii(N), crypto:hash(sha256, X)),
     ?OP(crypto_sha1, ?B, ascii(N), crypto:hash(sha, X)),
     ?OP(crypto_sha512, ?B, ascii(N), crypto:hash(sha512, X)),
     ?OP(crypto_hmac, ?B, ascii(N), crypto:mac(hmac, sha256, ~"key", X)),
     ?OP(crypto_aes_gcm, ?B, ascii(N), crypto:crypto_one_time_aead(aes_256_gcm, <<1:256>>, <<1:96>>, X, <<>>, true)),
     ?OP(crypto_aes_ctr, ?B, ascii(N), crypto:crypto_one_time(aes_128_ctr, <<1:128>>, <<1:128>>, X, true)),
     ?OP(crypto_random, ?B, N, crypto:strong_rand_bytes(X))].

system() ->
    [?OP(file_read_file, ?B, file(N), file:read_file(X)),
     ?OP(file_write_file, ?B, ascii(N), file:write_file("sweep.data", X)),
     ?OP(file_info, ?ONE, file(N), file:read_file_info(X)),
     ?OP(file_list_dir, ?ONE, ".", file:list_dir(X)),
     ?OP(file_open_close, ?ONE, file(N), file:close(element(2, file:open(X, [read, raw])))),
     ?OP(file_pread_raw, ?B, {ok, F}, file:open(file(N), [read, raw, binary]), file:pread(F, 0, N)),
     ?OP(file_pwrite_raw, ?B, {{ok, F}, B}, {file:open(file(N), [write, raw]), ascii(N)}, file:pwrite(F, 0, B)),
     ?OP(file_pread_server, ?B, {ok, F}, file:open(file(N), [read, binary]), file:pread(F, 0, N)),
     ?OP(udp_loopback, [16, 8192], {{S, P}, B}, {udp(), ascii(N)},
         begin gen_udp:send(S, {127, 0, 0, 1}, P, B), {ok, _} = gen_udp:recv(S, 0, 1000) end),
     ?OP(tcp_loopback, ?B, {{C, S}, B}, {tcp(), ascii(N)},
         begin gen_tcp:send(C, B), {ok, _} = gen_tcp:recv(S, N, 1000) end),
     ?OP(tcp_setopts, ?ONE, {C, _}, tcp(), inet:setopts(C, [{active, once}]))].

file(N) -> ok = file:write_file("sweep.data", ascii(N)), "sweep.data".

udp() ->
    {ok, Socket} = gen_udp:open(0, [binary, {ip, {127, 0, 0, 1}}, {active, false}, {recbuf, 65536}]),
    {ok, Port} = inet:port(Socket),
    {Socket, Port}.

tcp() ->
    Options = [binary, {ip, {127, 0, 0, 1}}, {active, false}, {nodelay, true}],
    {ok, Listener} = gen_tcp:listen(0, Options),
    {ok, Port} = inet:port(Listener),
    {ok, Client} = gen_tcp:connect({127, 0, 0, 1}, Port, Options),
    {ok, Server} = gen_tcp:accept(Listener),
    {Client, Server}.
