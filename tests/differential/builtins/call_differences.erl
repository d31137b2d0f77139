%% tests/differential/builtins/call_differences.erl: where Clause is known to differ from OTP 29, and why it may.
-module(call_differences).
-export([is_known/3]).

is_known(Call, {{_, _} = Expected, _}, {{_, _} = Actual, _}) ->
    %% An argument of another shape than a rule expects is not what the rule is about.
    try known(Call, Expected, Actual) catch error:_ -> false end;
%% Heaps have other sizes, so a tiny limit is passed at another moment.
is_known({erlang, process_flag, [max_heap_size, _]}, {died, killed}, {{returned, _}, _}) -> true;
is_known(_, _, _) -> false.

%% Both refuse. For a call with several faults they name different ones, and crypto has its own ways to say "bad".
known({Module, _, _}, {error, _}, {error, Reason}) when Module =:= crypto; Module =:= zlib ->
    Reason =/= undef;
%% OTP negates the amount in Erlang.
known({_, Name, _}, {error, badarith}, {error, badarg}) when Name =:= sub; Name =:= sub_get ->
    true;
%% The order of a hash table is not defined.
known({ets, Name, [{'$make', {table, [Type | _], _}} | Rest]}, {returned, _}, {returned, _})
  when Type =/= ordered_set, Name =/= test_ms ->
    lists:member(Name, [first, last, next, prev, first_lookup, last_lookup, next_lookup, prev_lookup]) orelse
        (length(Rest) =:= 2 andalso lists:member(Name, [match, match_object, select, select_reverse]));
%% Complaints are worded differently, and PCRE2's releases put an error at different offsets.
known({_, Name, _}, {returned, {error, _}}, {returned, {error, _}}) when Name =:= test_ms; Name =:= match_spec_test ->
    true;
known({re, compile, _}, {returned, {error, {Text, _}}}, {returned, {error, {Text, _}}}) ->
    true;
known({re, run, _}, {returned, {error, {compile, {Text, _}}}}, {returned, {error, {compile, {Text, _}}}}) ->
    true;
%% Tracing is out of scope.
known({erlang, match_spec_test, [_, _, trace]}, _, {error, notsup}) ->
    true;
%% OTP does not check the size of this key. It takes an empty tag as a fault rather than a forgery.
known({crypto, crypto_one_time_aead, [chacha20_poly1305, Key | _]}, {returned, _}, {error, _}) ->
    iolist_size(Key) =/= 32;
known({crypto, crypto_one_time_aead, _}, {error, _}, {returned, error}) ->
    true;
known({crypto, crypto_one_time, Arguments}, {returned, _}, {returned, _}) ->
    lists:member({padding, random}, lists:last(Arguments));
%% The releases of libcrypto disagree on these two.
known({crypto, hash_info, [Hash]}, {returned, _}, {returned, _}) ->
    Hash =:= shake128 orelse Hash =:= shake256;
%% OTP lets this one atom through.
known({crypto, bytes_to_integer, [undefined]}, {returned, undefined}, {error, badarg}) ->
    true;
%% What is absent, as the manual says.
known({crypto, _, [First, Second | _]}, _, {error, _}) when First =:= hmac; First =:= cmac ->
    is_absent(Second);
known({crypto, Name, [First | _]}, {returned, _}, {error, _}) ->
    %% Also, OTP gives <<>> for more output from a hash that has none, and takes negative numbers for mod_pow/3.
    is_absent(First) orelse Name =:= hash_final_xof orelse Name =:= mod_pow;
known({crypto, mod_pow, _}, {error, badarg}, {returned, error}) ->
    true;
%% Items about OTP's own parts are refused, and `local` gives the ordinary format.
known({erlang, system_info, _}, {returned, _}, {error, badarg}) ->
    true;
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
known({erlang, apply, [_, Arguments]}, {error, {badarity, _}}, {error, system_limit}) ->
    length(Arguments) > 255;
%% Which atoms exist depends on the VM.
known({erlang, Name, _}, _, _) when Name =:= binary_to_existing_atom; Name =:= list_to_existing_atom ->
    true;
%% The insides of an opaque value, made up.
known({Module, Name, _}, _, _) when {Module, Name} =:= {erlang, processes_next}; {Module, Name} =:= {re, import};
                                    {Module, Name} =:= {erlang, list_to_ref} ->
    true;
%% OTP refuses the earliest years, and Clause those beyond the C library's range. Near that, they differ by a day.
known({erlang, _, [{{Year, _, _}, {_, _, _}} | _]}, {error, badarg}, {returned, _}) ->
    Year < 1902;
known({erlang, _, [{{Year, _, _}, {_, _, _}} | _]}, {returned, _}, {error, badarg}) ->
    Year >= 1 bsl 31;
known({erlang, posixtime_to_universaltime, [Seconds]}, {returned, _}, _) ->
    abs(Seconds) > 1 bsl 52;
%% OTP overlooks a wrong argument that it turns out not to need, and the tail of a list of options.
known({erlang, port_info, _}, {returned, undefined}, {error, badarg}) ->
    true;
known({re, run, [_, _, Options]}, {returned, Result}, {error, badarg}) ->
    (Result =:= nomatch andalso lists:member(global, Options)) orelse is_repeated(capture, Options) orelse
        has_large_count(Options);
known({binary, _, [_, _, Options]}, {returned, _}, {error, badarg}) ->
    is_improper(Options);
%% Clause lets the last of several heirs count.
known({ets, setopts, [_, [_, _ | _] = Options]}, {error, badarg}, {returned, true}) ->
    is_repeated(heir, Options);
%% OTP checks only one of several options of a kind.
known({erlang, garbage_collect, [_, Options]}, {returned, _}, {error, badarg}) ->
    is_repeated(type, Options);
known({erlang, spawn_opt, Arguments}, {Expected, _}, {Actual, _}) when Expected =/= Actual ->
    is_repeated(max_heap_size, lists:last(Arguments)) orelse has_large_count(lists:last(Arguments));
%% OTP lets these faults through, or trips over them in its Erlang code.
known({erlang, Name, Arguments}, {returned, _}, {error, badarg}) when Name =:= spawn_request; Name =:= spawn_monitor ->
    is_improper(lists:last(Arguments)) orelse (length(Arguments) =:= 5 andalso is_improper(lists:nth(4, Arguments)));
known({erlang, system_info, _}, {error, function_clause}, {error, badarg}) ->
    true;
known({Module, Name, _}, {error, Reason}, _) when {Module, Name, Reason} =:= {erlang, memory, function_clause};
                                                  {Module, Name, element(1, Reason)} =:= {zlib, inflate, case_clause} ->
    true;
%% These integers are small only in Clause, and OTP stops checking the types in a text at a big one.
known({unicode, _, [Text | _]}, {returned, {error, _, _}}, {error, badarg}) ->
    lists:any(fun(Leaf) -> is_integer(Leaf) andalso abs(Leaf) bsr 59 =:= 1 end, leaves(Text));
%% PCRE2 10.42 can miss a match of a pattern that opens with a lookahead, unless no_start_optimize is given.
known({re, run, [_, <<"(?=a)", _/binary>> | _]}, {returned, {match, _}}, {returned, nomatch}) ->
    true;
%% The same data, in other pieces.
known({unicode, _, _}, {returned, {error, Done, Expected}}, {returned, {error, Done, Actual}}) ->
    leaves(Expected) =:= leaves(Actual);
known({zlib, safeInflate, _}, {returned, {continue, Output}}, {returned, {finished, Output}}) ->
    true;
%% Each VM has its own bound on a count or a position. OTP also cuts some down to 32 bits.
known({Module, Name, Arguments}, {Expected, _}, {Actual, _}) when Expected =/= Actual ->
    Takes = lists:member(Module, [ets, re]) orelse
        lists:member(Name, [bump_reductions, is_record, keyfind, keymember, keysearch, process_flag]),
    Takes andalso has_large_count(Arguments);
known(_, _, _) ->
    false.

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

%% Left out on purpose, or absent from libcrypto 3.0.
is_absent(Algorithm) when Algorithm =:= sm4_ccm; Algorithm =:= sm4_gcm ->
    true;
is_absent(Algorithm) ->
    is_atom(Algorithm) andalso
        lists:member(hd(string:split(atom_to_list(Algorithm), "_")), ["md4", "des", "rc2", "rc4", "blowfish"]).
