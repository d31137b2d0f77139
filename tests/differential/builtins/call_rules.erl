%% tests/differential/builtins/call_rules.erl: which functions are called, and how much of each result is compared.
-module(call_rules).
-export([modules/0, is_called/1, is_sized/1, comparison/1]).

modules() ->
    [erlang, lists, maps, binary, math, unicode, ets, re, zlib, crypto, atomics, counters, persistent_term].

%% The rest of `lists` is OTP's own Erlang on both sides.
is_called({persistent_term, get, 0}) -> false;
is_called({lists, Name, Arity}) -> erlang:is_builtin(lists, Name, Arity);
is_called({Module, Name, _}) -> not matches(Name, left_out(Module)).

%% What reaches outside the calling process's own things, never returns, or is out of Clause's scope.
left_out(erlang) ->
    "halt open_port port_c* port_get_data port_set_data load_* *_module *_loading *on_load* check_*_code trace* "
    "seq_trace* system_flag system_monitor system_profile dist_* *_cookie setnode *_node hibernate display* dt_* "
    "alloc_* gather_* set_cpu_topology format_cpu_topology delay_trap process_display "
    "nif_error garbage_collect_message_area";
left_out(ets) -> "i *file* *_dets fun2ms table internal_*";
left_out(re) -> "internal_run";
left_out(crypto) ->
    "*engine* *_key *_keys sign verify ec_* private_* public_* privkey_* rand_seed* rand_plugin* rand_cache* "
    "start stop *fips* crypto_one_time_aead_init";
left_out(_) -> "".

%% An integer argument sets how much memory or time these take, so it is kept small.
is_sized({Module, Name, _}) -> matches(Name, sized(Module)).

sized(erlang) -> "make_tuple bsl bsr spawn_opt spawn_request process_flag";
sized(binary) -> "copy";
sized(crypto) -> "*rand_bytes pbkdf2_hmac hash_xof hash_final_xof";
sized(atomics) -> "new";
sized(counters) -> "new";
sized(zlib) -> "setBufSize";
sized(_) -> "".

%% `outcome` compares only whether the call returns, or how it fails. `unordered` sorts a list first.
comparison({Module, Name, Arguments}) ->
    Varies = matches(Name, varying(Module)) orelse
        (matches(Name, shows_identity(Module)) andalso call_executor:has_fixture(Arguments)),
    case {Varies, matches(Name, unordered(Module))} of
        {true, _} -> outcome;
        {_, true} -> unordered;
        _ -> exact
    end.

%% Clocks, chance, and figures of the implementation.
varying(erlang) ->
    "date time now *stamp localtime universaltime monotonic_time system_time time_offset unique_integer memory "
    "statistics system_info process_info processes* ports registered loaded pre_loaded read_timer cancel_timer "
    "pid_to_list ref_to_list fun_to_list fun_info* external_size term_to_iovec iolist_to_iovec is_builtin "
    "nodes md5_init";
varying(maps) -> "iterator next";
varying(binary) -> "referenced_byte_size";
varying(ets) -> "all info slot repair_continuation";
varying(re) -> "version";
varying(crypto) -> "*rand* info* supports version";
varying(persistent_term) -> "info";
varying(atomics) -> "info";
varying(counters) -> "info";
varying(_) -> "".

shows_identity(erlang) -> "phash* term_to_binary";
shows_identity(_) -> "".

unordered(erlang) -> "get get_keys erase";
unordered(maps) -> "keys values to_list";
unordered(ets) -> "tab2list match* select* lookup* take";
unordered(_) -> "".

%% Patterns are separated by spaces, and may start or end with a star.
matches(Name, Patterns) ->
    case get({Name, Patterns}) of
        undefined ->
            Text = "^" ++ atom_to_list(Name) ++ "$",
            Parts = ["^" ++ Word ++ "$" || Word <- string:lexemes(Patterns, " ")],
            Found = lists:any(fun(Part) -> string:find(Text, without_stars(Part)) =/= nomatch end, Parts),
            put({Name, Patterns}, Found),
            Found;
        Known ->
            Known
    end.

without_stars(Pattern) -> lists:flatten(string:replace(string:replace(Pattern, "^*", ""), "*$", "")).
