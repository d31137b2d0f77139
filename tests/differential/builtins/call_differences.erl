%% tests/differential/builtins/call_differences.erl: where Clause is known to differ from OTP 29, and why it may.
-module(call_differences).
-export([is_known/3]).

-define(ITEMS_ABOUT_OTP, [alloc_util_allocators, allocated_areas, allocator, allocator_sizes, c_compiler_used, check_io,
                          cpu_quota, delayed_node_table_gc, dist, dist_buf_busy_limit, driver_version, eager_check_io,
                          embedded_3pps, ets_limit, heap_sizes, loaded, outstanding_system_requests_limit,
                          procs]).

is_known(Call, {{_, _} = Expected, _}, {{_, _} = Actual, _}) ->
    %% An argument of another shape than a rule expects is not what the rule is about.
    try known(Call, Expected, Actual) catch error:_ -> false end;
%% Heaps have other sizes, so a tiny limit is passed at another moment.
is_known({erlang, process_flag, [max_heap_size, _]}, {died, killed}, {{returned, _}, _}) -> true;
is_known(_, _, _) -> false.

%% OTP negates the amount in Erlang.
known({_, Name, [_, _, Amount]}, {error, badarith}, {error, badarg}) when Name =:= sub; Name =:= sub_get ->
    not is_number(Amount);
%% OTP checks only that no part of the address is too large.
known({inet, ipv4_mapped_ipv6_address, [Address]}, {returned, _}, {error, function_clause}) ->
    lists:min(tuple_to_list(Address)) < 0;
known({crypto, Name, Arguments}, Expected, Actual) ->
    case call_keys:takes_keys(Name) of
        true -> known_with_keys(Name, Arguments, Expected, Actual);
        false -> known_in_crypto(Name, Arguments, Expected, Actual)
    end;
known({zlib, Name, Arguments}, Expected, Actual) ->
    known_in_zlib(Name, Arguments, Expected, Actual);
known({zstd, Name, Arguments}, Expected, Actual) ->
    known_in_zstd(Name, Arguments, Expected, Actual);
%% The order of a hash table is not defined, and so neither is which rows come within a limit.
known({ets, Name, [{'$make', {table, [Type | _], Rows}} | Rest]}, {returned, Expected}, {returned, Actual})
  when Type =/= ordered_set, Name =/= test_ms ->
    case hd(string:split(atom_to_list(Name), "_")) of
        End when End =:= "first"; End =:= "last" -> has_key(Name, Actual, Rows);
        Step when Step =:= "next"; Step =:= "prev" -> Actual =:= '$end_of_table' orelse has_key(Name, Actual, Rows);
        Scan when Scan =:= "match"; Scan =:= "select" ->
            length(Rest) =:= 2 andalso
                (length(element(1, Expected)) =:= length(element(1, Actual)) orelse has_large_count(Rest));
        _ -> false
    end;
%% Atoms lie in a map in no defined order, so either of two unknown fields may be named.
known({records, update, [_, _, _, Changes]}, {error, {badfield, {Record, _}}}, {error, {badfield, {Record, Field}}}) ->
    is_map_key(Field, Changes);
%% Complaints are worded differently.
known({_, Name, _}, {returned, {error, _}}, {returned, {error, _}}) when Name =:= test_ms; Name =:= match_spec_test ->
    true;
%% OTP takes an improper list for a call's arguments.
known({erlang, match_spec_test, [[_ | _] = Arguments, _, trace]}, {returned, _}, {error, badarg}) ->
    try length(Arguments) of _ -> false catch error:badarg -> true end;
%% Items about OTP's own parts are refused.
known({erlang, system_info, [Item]}, {returned, _}, {error, badarg}) ->
    lists:member(case Item of {Tag, _} -> Tag; _ -> Item end, ?ITEMS_ABOUT_OTP);
known({erlang, port_info, [_, memory]}, {returned, {memory, _}}, {returned, {memory, _}}) ->
    true;
%% `local` gives the ordinary format.
known({erlang, term_to_binary, [Term, Options]}, {returned, _}, {returned, _}) ->
    lists:member(local, Options) orelse (has_large_map(Term) andalso not lists:member(deterministic, Options));
%% The order of a large map is not defined.
known({erlang, term_to_binary, [Term]}, {returned, Expected}, {returned, Actual}) ->
    has_large_map(Term) andalso binary_to_term(Expected) =:= binary_to_term(Actual);
%% With {decimals, 0}, OTP's `compact` drops zeros before the point too: 1.0e22 becomes "1".
known({erlang, Name, [_, Options]}, {returned, _}, {returned, _})
  when Name =:= float_to_list; Name =:= float_to_binary ->
    lists:member(compact, Options) andalso lists:member({decimals, 0}, Options);
%% No data ever has such a checksum. OTP reduces it even when nothing is added.
known({erlang, adler32, [Sum, Data]}, {returned, _}, {returned, Sum}) ->
    iolist_size(Data) =:= 0 andalso max(Sum bsr 16, Sum band 16#FFFF) >= 65521;
%% No function takes so many arguments, and Clause says so before it looks for one.
known({erlang, apply, Arguments}, {error, _}, {error, system_limit}) ->
    length(lists:last(Arguments)) > 255;
%% Clause names the function whose stub was reached.
known({erlang, nif_error, [undefined | _]}, {error, undefined}, {error, {not_implemented, _}}) ->
    true;
%% Which atoms exist depends on the VM.
known({erlang, Name, [Text | _]}, Expected, Actual)
  when Name =:= binary_to_existing_atom; Name =:= list_to_existing_atom ->
    [{error, badarg}, {returned, Atom}] = lists:sort([Expected, Actual]),
    lists:member(leaves(Text), [atom_to_list(Atom), leaves(atom_to_binary(Atom))]);
%% The insides of an opaque value, made up.
known({re, import, [{re_exported_pattern, _, _, _, _}]}, _, _) ->
    true;
known({erlang, list_to_ref, ["#Ref<0.1.2.3>"]}, {error, badarg}, {returned, _}) ->
    true;
%% OTP refuses the earliest years, and Clause those beyond the C library's range. Near that, they differ by a day.
known({erlang, universaltime_to_posixtime, [{{Year, _, _}, {_, _, _}}]}, {error, badarg}, {returned, _}) ->
    Year < 1600;
known({erlang, _, [{{Year, _, _}, {_, _, _}} | _]}, {returned, _}, {error, badarg}) ->
    Year >= 1 bsl 31;
known({erlang, posixtime_to_universaltime, [Seconds]}, {returned, _}, _) ->
    abs(Seconds) > 1 bsl 52;
%% OTP overlooks a wrong argument that it turns out not to need, and the tail of a list of options.
known({erlang, port_info, _}, {returned, undefined}, {error, badarg}) ->
    true;
known({erlang, monitor_node, [_, Flag | _]}, {error, notalive}, {error, badarg}) ->
    not is_boolean(Flag);
known({erlang, port_command, [_, Data, _]}, {error, notsup}, {error, badarg}) ->
    not is_iodata(Data);
known({re, run, [_, _, Options]}, {returned, Result}, {error, badarg}) ->
    (Result =:= nomatch andalso lists:member(global, Options)) orelse is_repeated(capture, Options) orelse
        has_large_count(Options) orelse [Type || {capture, none, Type} <- Options] =/= [];
known({binary, _, [_, _, Options]}, {returned, _}, {error, badarg}) ->
    is_improper(Options);
%% OTP checks only one of several options of a kind.
known({erlang, garbage_collect, [_, Options]}, {returned, _}, {error, badarg}) ->
    is_repeated(type, Options);
known({erlang, spawn_opt, Arguments}, {Expected, _}, {Actual, _}) when Expected =/= Actual ->
    is_repeated(max_heap_size, lists:last(Arguments)) orelse has_large_count(lists:last(Arguments)) orelse
        (Actual =:= returned andalso has_tight_heap_limit(lists:last(Arguments)));
%% OTP lets these faults through, or trips over them in its Erlang code.
known({erlang, Name, Arguments}, {returned, _}, {error, badarg}) when Name =:= spawn_request; Name =:= spawn_monitor ->
    is_improper(lists:last(Arguments)) orelse (length(Arguments) =:= 5 andalso is_improper(lists:nth(4, Arguments)));
known({erlang, system_info, _}, {error, function_clause}, {error, badarg}) ->
    true;
known({erlang, memory, [Types]}, {error, function_clause}, {error, badarg}) ->
    is_improper(Types);
%% Clause checks the arguments of a program before it looks for the program, and takes any characters as one.
known({erlang, open_port, [_, Options]}, {error, badarg}, {error, enoent}) ->
    has_large_count(Options) orelse
        lists:any(fun(Text) -> is_list(Text) andalso not io_lib:deep_char_list(Text) end,
                  [Text || {args, Texts} <- Options, Text <- Texts] ++ [Text || {arg0, Text} <- Options]);
known({erlang, open_port, [_, Options]}, {error, enoent}, {error, badarg}) ->
    is_repeated(cd, Options) orelse
        lists:any(fun(Leaf) -> Leaf =:= 0 orelse Leaf > 255 end, leaves([Value || {_, Value} <- Options]));
%% These integers are small only in Clause, and OTP stops checking the types in a text at a big one.
known({unicode, _, [Text | _]}, {returned, {error, _, _}}, {error, badarg}) ->
    lists:any(fun(Leaf) -> is_integer(Leaf) andalso abs(Leaf) bsr 59 =:= 1 end, leaves(Text));
%% The same data, in other pieces.
known({unicode, _, _}, {returned, {error, Done, Expected}}, {returned, {error, Done, Actual}}) ->
    leaves(Expected) =:= leaves(Actual);
%% Each VM has its own bound on a count or a position. OTP also cuts some down to 32 bits.
known({Module, Name, Arguments}, {Expected, _}, {Actual, _}) when Expected =/= Actual ->
    Takes = lists:member(Module, [ets, re]) orelse
        lists:member(Name, [bump_reductions, float_to_binary, float_to_list, function_exported, is_record, keyfind,
                            keymember, keysearch, process_flag]),
    Takes andalso has_large_count(Arguments);
known(_, _, _) ->
    false.

%% OTP refuses a damaged key with whatever its Erlang code or libcrypto happens to raise, which may hold the key.
known_with_keys(_, _, {error, _}, {error, _}) ->
    true;
%% Only a key in an engine is documented here. Of any other, Clause reads just the public part.
known_with_keys(privkey_to_pubkey, [_, Key], _, _) ->
    not call_keys:is_whole(Key);
%% OTP takes the numbers of a key as integers or as binaries, but not as a mixture.
known_with_keys(_, Arguments, {error, _}, {returned, _}) ->
    lists:any(fun is_mixed_key/1, Arguments);
%% Clause refuses a negative number in a key, and a private key of zero.
known_with_keys(_, Arguments, {returned, _}, {error, {crypto, badarg}}) ->
    lists:any(fun is_unsafe_key/1, Arguments);
known_with_keys(_, _, _, _) ->
    false.

%% Where OTP's Erlang code meets the fault first, it says `badarg` in another form.
known_in_crypto(hash_xof, [_, Data, _], {error, badarg}, {error, {crypto, badarg}}) ->
    not is_iodata(Data);
known_in_crypto(_, [Cipher, Key | _], {error, badarg}, {error, {crypto, badarg}}) ->
    not is_iodata(Key) andalso
        lists:member(Cipher, [aes_cbc, aes_ccm, aes_cfb128, aes_cfb8, aes_ctr, aes_ecb, aes_gcm]);
known_in_crypto(crypto_one_time_aead, _, {error, {badarg, "Not an AEAD cipher"}}, {error, {crypto, badarg}}) ->
    true;
known_in_crypto(crypto_one_time_aead_init, [_, _, TagSize, _], {error, function_clause}, {error, {crypto, badarg}}) ->
    not is_integer(TagSize);
known_in_crypto(mac_init, [poly1305, Key], {error, {crypto, badarg}}, {error, badarg}) ->
    not is_iodata(Key);
known_in_crypto(_, Arguments, {error, {crypto, badarg}}, {error, badarg}) ->
    is_improper(lists:last(Arguments)) andalso is_list(lists:last(Arguments));
%% OTP takes a key of any size here, a tag of any size until it is used, and negative numbers.
known_in_crypto(crypto_one_time_aead, [chacha20_poly1305, Key | _], {returned, _}, {error, {crypto, badarg}}) ->
    iolist_size(Key) =/= 32;
known_in_crypto(crypto_one_time_aead_init, [_, _, TagSize, _], {returned, _}, {error, {crypto, badarg}}) ->
    TagSize < 1 orelse TagSize > 16;
known_in_crypto(mod_pow, Numbers, {returned, _}, {error, badarg}) ->
    lists:min(Numbers) < 0;
%% OTP gives <<>> for more output from a hash that has none.
known_in_crypto(hash_final_xof, [{'$make', {call, _, _, [Hash]}}, _], {returned, _}, {error, {crypto, error}}) ->
    Hash =/= shake128;
%% Clause takes a tag of an impossible size for a forgery. Asked to make one, each refuses at another step.
known_in_crypto(crypto_one_time_aead, [Cipher, _, _, _, _, Tag, false], {error, _}, {returned, error}) ->
    not is_tag_size(Cipher, iolist_size(Tag));
known_in_crypto(crypto_one_time_aead, [Cipher, _, _, _, _, Size, true], {error, {crypto, _}}, {error, {crypto, _}}) ->
    not is_tag_size(Cipher, Size);
%% OTP leaves the size of a DES key for libcrypto to refuse.
known_in_crypto(_, Arguments, {error, {crypto, error}}, {error, {crypto, badarg}}) ->
    [] =/= [Cipher || Cipher <- Arguments, is_atom(Cipher), lists:prefix("des_", atom_to_list(Cipher))];
%% Of two wrong arguments, they name different ones.
known_in_crypto(macN, Arguments, {error, badarg}, {error, {crypto, badarg}}) ->
    has_empty_key(Arguments);
%% Clause takes no empty key for a cipher whose key may have any size.
known_in_crypto(_, Arguments, {returned, _}, {error, {crypto, badarg}}) ->
    lists:last(Arguments) =:= undefined orelse has_empty_key(Arguments);
known_in_crypto(crypto_one_time, Arguments, {returned, _}, {returned, _}) ->
    lists:member({padding, random}, lists:last(Arguments));
%% The releases of libcrypto disagree on these three.
known_in_crypto(cipher_info, [des_ede3_cfb], {returned, Expected}, {returned, Actual}) ->
    maps:remove(type, Expected) =:= maps:remove(type, Actual);
known_in_crypto(hash_info, [Hash], {returned, _}, {returned, _}) ->
    Hash =:= shake128 orelse Hash =:= shake256;
%% OTP's generators have other parts.
known_in_crypto(Name, _, {returned, {#{type := Type}, _}}, {returned, {#{type := Type}, _}}) ->
    lists:prefix("rand_seed", atom_to_list(Name));
%% OTP still takes an undocumented format of numbers here, and lets one atom through there.
known_in_crypto(rand_uniform, [Low, High], _, {error, function_clause}) ->
    is_binary(Low) andalso is_binary(High);
known_in_crypto(_, Arguments, {returned, _}, {error, _}) ->
    lists:last(Arguments) =:= undefined.

is_mixed_key(Key) when length(Key) > 1 ->
    {Integers, Others} = lists:partition(fun is_integer/1, Key),
    Integers =/= [] andalso Others =/= [] andalso lists:all(fun is_binary/1, Others);
is_mixed_key(_) ->
    false.

has_empty_key([cmac | Arguments]) -> has_empty_key(Arguments);
has_empty_key([Cipher, Key | _]) ->
    lists:member(hd(string:split(atom_to_list(Cipher), "_")), ["rc2", "rc4", "blowfish"]) andalso
        iolist_size(Key) =:= 0.

%% Of a wrong stream and another wrong argument, they name different ones.
known_in_zlib(_, [_, Data | _], {error, badarg}, {error, not_initialized}) ->
    not is_iodata(Data);
known_in_zlib(deflate, [_, _, Flush], {error, Reason}, {error, bad_flush_mode})
  when Reason =:= badarg; Reason =:= not_initialized ->
    not lists:member(Flush, [none, sync, full, finish]);
%% OTP trips over a wrong option in its Erlang code.
known_in_zlib(inflate, [_, _, Options], {error, {case_clause, Value}}, _) ->
    lists:member({exception_on_need_dict, Value}, Options);
known_in_zlib(inflate, [_, _, Options], {error, function_clause}, {error, badarg}) ->
    is_improper(Options);
%% OTP has yet to see what follows the end of the stream.
known_in_zlib(safeInflate, _, {returned, {continue, Output}}, {returned, {finished, Output}}) ->
    true.

%% OTP trips over empty input, and reads a header that is cut short from memory that was never set.
known_in_zstd(decompress, [Data | _], {error, function_clause}, {returned, Output}) ->
    iolist_size([Data, Output]) =:= 0;
known_in_zstd(get_frame_header, _, {returned, {ok, _}}, {returned, {error, <<"Frame header is incomplete">>}}) ->
    true;
%% Clause takes a list in one piece, so that the frame can say how long it is.
known_in_zstd(finish, [_, Data], {returned, {done, Expected}}, {returned, {done, Actual}}) when is_list(Data) ->
    leaves(zstd:decompress(Expected)) =:= leaves(zstd:decompress(Actual));
known_in_zstd(stream, [_, Data], {returned, {continue, _Rest, _}}, _) ->
    length(erlang:iolist_to_iovec(Data)) > 1;
%% Of a wrong context and wrong data, they name different ones.
known_in_zstd(Name, [_, Data], {error, badarg}, {error, function_clause}) when Name =:= stream; Name =:= finish ->
    not is_iodata(Data);
known_in_zstd(context, [_, Options], {error, {bad_generator, _}}, {error, _}) ->
    not is_map(Options);
%% Releases of libzstd pack in other ways when they are tuned, and later ones round a small target up.
known_in_zstd(compress, [_, #{} = Parameters], {returned, Expected}, {returned, Actual}) when Parameters =/= #{} ->
    leaves(zstd:decompress(Expected)) =:= leaves(zstd:decompress(Actual));
known_in_zstd(_, [_, #{targetCBlockSize := Size}], _, {error, {zstd_error, _}}) ->
    Size < 64;
%% Of several wrong parameters, each names the first in the order of its own maps.
known_in_zstd(_, [_, #{} = Parameters], {error, _}, {error, _}) ->
    map_size(Parameters) > 1.

is_unsafe_key([Private, _Curve]) when is_binary(Private) -> binary:decode_unsigned(Private) =:= 0;
is_unsafe_key(Key) -> is_list(Key) andalso [Part || Part <- Key, is_integer(Part), Part < 0] =/= [].

is_tag_size(Cipher, Size) when Cipher =:= aes_ccm; Cipher =:= aes_128_ccm; Cipher =:= aes_192_ccm;
                               Cipher =:= aes_256_ccm; Cipher =:= sm4_ccm ->
    lists:member(Size, lists:seq(4, 16, 2));
is_tag_size(_, Size) ->
    lists:member(Size, lists:seq(1, 16)).

has_key(Name, Result, Rows) ->
    Key = case lists:suffix("lookup", atom_to_list(Name)) of true -> element(1, Result); false -> Result end,
    lists:member(Key, [element(1, Row) || Row <- Rows]).

%% OTP rounds the least size up to one of its own heap sizes, and refuses a limit below that.
has_tight_heap_limit(Options) ->
    Limits = [case Limit of #{size := Words} -> Words; Words -> Words end || {max_heap_size, Limit} <- Options],
    [Limit || Limit <- Limits, {min_heap_size, Least} <- Options, Limit < 2 * Least] =/= [].

is_iodata(Data) -> try iolist_size(Data) >= 0 catch error:badarg -> false end.

has_large_count(Integer) when is_integer(Integer) -> Integer >= 1 bsl 31 andalso Integer < 1 bsl 60;
has_large_count({Name, Value}) when is_atom(Name), Name =/= '$make' -> has_large_count(Value);
has_large_count(#{size := Size}) -> has_large_count(Size);
has_large_count([Head | Tail]) -> has_large_count(Head) orelse has_large_count(Tail);
has_large_count(_) -> false.

has_large_map(Map) when is_map(Map) -> map_size(Map) > 32 orelse has_large_map(maps:to_list(Map));
has_large_map(Tuple) when is_tuple(Tuple) -> has_large_map(tuple_to_list(Tuple));
has_large_map([Head | Tail]) -> has_large_map(Head) orelse has_large_map(Tail);
has_large_map(_) -> false.

is_improper(List) when length(List) >= 0 -> false;
is_improper(_) -> true.

is_repeated(Name, Options) -> length([Option || Option <- Options, element(1, Option) =:= Name]) > 1.

leaves([Head | Tail]) -> leaves(Head) ++ leaves(Tail);
leaves([]) -> [];
leaves(Bytes) when is_binary(Bytes) -> binary_to_list(Bytes);
leaves(Other) -> [Other].
