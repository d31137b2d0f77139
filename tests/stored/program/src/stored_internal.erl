%% The internal functions that OTP's libraries call. All that this release has must exist. Those that work without the
%% libraries are also called, as the libraries call them.
-module(stored_internal).
-export([cases/0]).

-include("stored.hrl").

cases() ->
    [?CASE(missing_functions, [Function || Function <- listed(), lacks(Function)]),
     ?CASE(map_next, {erts_internal:map_next(0, ?ID(#{a => 1}), iterator), erts_internal:map_next(0, #{a => 1}, [b])}),
     ?CASE(map_next_in_steps, sum(erts_internal:map_next(0, large_map(), iterator))),
     ?CASE(cmp_term, [erts_internal:cmp_term(Left, Right) || {Left, Right} <- ?ID([{2, 1.0}, {a, a}, {b, a}])]),
     ?CASE(text_to_numbers, {string:list_to_integer(?ID("12a")), string:list_to_float(?ID("1.5a"))}),
     ?CASE(seven_bits, [unicode:bin_is_7bit(Bytes) || Bytes <- ?ID([<<127>>, <<128>>])]),
     ?CASE(funs, {erlang:fun_info_mfa(fun lacks/1), (erlang:make_fun(erlang, ?ID(abs), 1))(-1)}),
     ?CASE(posix_time, erlang:universaltime_to_posixtime(erlang:posixtime_to_universaltime(?ID(86400)))),
     ?CASE(debugging, {erts_debug:flat_size(?ID({a, b})), erts_debug:same(?ID(a), a)}),
     ?CASE(evaluated_receive, evaluated_receive()),
     ?CASE(tables, tables()),
     ?CASE(buffer, buffer()),
     ?CASE(raw_file, raw_file())
     | newer_cases()].

listed() -> binary_to_term(stored_module:read("internal")).

lacks({Module, Name, Arity}) ->
    _ = erlang:is_builtin(Module, Name, Arity) orelse code:ensure_loaded(Module),
    not erlang:function_exported(Module, Name, Arity).

large_map() -> maps:from_list([{Key, Key} || Key <- upto(500)]).

upto(0) -> [];
upto(Count) -> [Count | upto(Count - 1)].

sum({_Key, Value, Next}) -> Value + sum(Next);
sum([Path | Map]) -> sum(erts_internal:map_next(Path, Map, iterator));
sum(none) -> 0.

evaluated_receive() ->
    [self() ! Message || Message <- [1, 2]],
    Take = fun(Wanted) -> prim_eval:'receive'(fun(Got) when Got =:= Wanted -> {Got}; (_) -> nomatch end, 0) end,
    [Take(2), Take(3), Take(1)].

tables() ->
    Table = ets:new(table, []),
    ets:insert(Table, [{1}, {2}, {3}]),
    Tag = ets:internal_request_all(),
    Listed = [receive {Tag, Tables} -> lists:member(Table, Tables) end || _ <- upto(erlang:system_info(schedulers))],
    {lists:member(true, Listed),
     ets:match_spec_run_r([{1}, {2}], ets:match_spec_compile([{{'$1'}, [], ['$1']}]), [0]),
     ets:internal_select_delete(Table, [{{1}, [], [true]}]),
     ets:internal_delete_all(Table, undefined)}.

buffer() ->
    Buffer = prim_buffer:new(),
    ok = prim_buffer:write(Buffer, [<<1, 2>>, <<3, 4>>]),
    Front = prim_buffer:read(Buffer, 1),
    Found = {prim_buffer:size(Buffer), prim_buffer:find_byte_index(Buffer, 3)},
    ok = prim_buffer:wipe(Buffer),
    {Front, Found, prim_buffer:size(Buffer)}.

raw_file() ->
    ok = prim_file:write_file("first", <<1, 2, 3>>),
    ok = prim_file:rename("first", "second"),
    Contents = prim_file:read_file("second"),
    ok = prim_file:delete("second"),
    {Contents, prim_file:read_file("second")}.

-if(?OTP_RELEASE >= 29).
%% The compiler makes a map generator of erts_internal:mc_iterator/1 and mc_refill/1.
newer_cases() ->
    [?CASE(map_generator, length([Key || Key := _ <- large_map()])),
     ?CASE(list_to_integer, erts_internal:list_to_integer(?ID("12a"), 10))].
-else.
newer_cases() -> [].
-endif.
