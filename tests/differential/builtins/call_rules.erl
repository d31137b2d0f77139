%% tests/differential/builtins/call_rules.erl: which functions are called, and how much of each result is compared.
-module(call_rules).
-export([modules/0, is_called/1, is_private/1, is_sized/1, comparison/1]).

%% Every function that these export is called, and so is every builtin of Clause, in whatever module.
modules() ->
    [erlang, maps, binary, math, unicode, ets, re, zlib, zstd, crypto, atomics, counters, persistent_term, records].

is_called({Module, Name, _}) -> Name =/= module_info andalso not matches(Name, left_out(Module)).

%% These end or change the whole VM, which later calls share.
left_out(erlang) -> "halt system_flag set_cpu_topology " ++ left_out(whole_vm);
left_out(clause_system) -> "abort *halt* swap_*";
left_out(Module) when Module =:= clause_node; Module =:= erl_distribution -> "*";
left_out(erts_internal) -> "*_connection dynamic_node_name";
left_out(clause_stop) -> "restart";
left_out(clause_exit) -> "begin_stop run_as_service";
left_out(clause_code_path) -> "replace set_mode mount set_cached";
left_out(clause_processors) -> "choose";
left_out(code) -> "set_coverage_mode";
left_out(os) -> "set_signal_action";
%% Tracing, distribution and NIFs; then what only OTP's own runtime and code server call.
left_out(whole_vm) ->
    "trace* seq_trace* dt_* system_monitor system_profile dist_* setnode dmonitor_node load_nif "
    "alloc_* gather_* format_cpu_topology delay_trap garbage_collect_message_area *on_load* *_loading";
left_out(clause_trace) -> "swap_*";
left_out(re) -> "internal_run";
%% With random arguments these would change files, reach other hosts, signal other programs or use the terminal.
left_out(Module) when Module =:= clause_file; Module =:= clause_socket; Module =:= clause_resolver;
                      Module =:= clause_capture; Module =:= clause_stdio ->
    "*";
left_out(Module) when Module =:= clause_socket_handle; Module =:= clause_socket_system; Module =:= inet_db -> "*";
left_out(Module) when Module =:= user_drv; Module =:= clause_terminal_port -> "*";
left_out(inet) -> "get* *_controlling_process *_options";
left_out(prim_file) -> "*";
left_out(clause_port) -> "kill";
%% No builtins: OTP's own Erlang on both sides, which uses files or the terminal.
left_out(ets) -> "i *file* *_dets";
%% Engines are out of scope. The rest starts an application, or is called only by module rand.
left_out(crypto) -> "*engine* start stop rand_*plugin_*";
left_out(_) -> "".

%% OTP has these too, but each VM has its own idea of them. Like the builtins that OTP lacks, they must only end.
is_private({erts_internal, Name, _}) -> Name =/= cmp_term;
is_private({Module, Name, _}) -> matches(Name, private(Module)).

private(erlang) -> "processes_next";
private(ets) -> "internal_*";
private(prim_eval) -> "*";
private(_) -> "".

%% An integer argument sets how much memory or time these take, so it is kept small.
is_sized({Module, Name, _}) -> matches(Name, sized(Module)).

sized(erlang) -> "make_tuple bsl bsr spawn_opt spawn_request process_flag";
sized(binary) -> "copy";
sized(crypto) -> "*rand_bytes pbkdf2_hmac hash_xof hash_final_xof *aead_init";
sized(atomics) -> "new";
sized(counters) -> "new";
sized(clause_crypto) -> "random_bytes derive_key digest_extend rsa_generate";
sized(zstd) -> "context compress set_parameter set_number";
sized(_) -> "".

%% `outcome` compares only whether the call returns, or how it fails. `unordered` sorts a list first, and
%% `bytes` joins iodata.
comparison({zstd, Name, _}) when Name =:= compress; Name =:= decompress; Name =:= finish ->
    bytes;
comparison({persistent_term, get, []}) ->
    outcome;
comparison({Module, Name, Arguments}) ->
    Varies = matches(Name, varying(Module)) orelse
        (Module =:= crypto andalso not call_keys:is_repeatable(Name, Arguments)) orelse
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
varying(os) -> "env getpid perf_counter system_time timestamp";
varying(erts_debug) -> "*size* same";
varying(persistent_term) -> "info";
varying(atomics) -> "info";
varying(counters) -> "info";
varying(_) -> "".

shows_identity(erlang) -> "phash* term_to_binary port_to_list";
shows_identity(erts_internal) -> "cmp_term";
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
