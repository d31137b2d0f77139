%% tests/differential/builtins/call_generator.erl: makes calls from the -spec of each function in the running OTP.
%% Most arguments are of their declared type, and any part of one may be replaced by any value.
-module(call_generator).
-export([calls/3]).
-import(call_values, [pick/1, chance/1, some/1, any/0, any/1, fixture/1]).

-define(DEEPEST, 7).
-define(WRONG_PERCENT, 5).
-define(MOST_FIELDS, 8).
-define(LARGEST_SIZE, 2000).

%% Gives Count calls to compare, and a tenth as many of private builtins.
calls(Seed, Count, Builtins) ->
    Exports = [{Module, Name, Arity} || Module <- call_rules:modules(), {Name, Arity} <- specified(Module)],
    Called = lists:filter(fun call_rules:is_called/1, lists:usort(Exports ++ Builtins)),
    IsCompared = fun({Module, Name, Arity} = Function) ->
                         lists:member({Name, Arity}, exports(Module)) andalso not call_rules:is_private(Function)
                 end,
    {Compared, Private} = lists:partition(IsCompared, Called),
    {in_turn(Seed, Compared, Count), in_turn(Seed, Private, Count div 10)}.

%% Each call has its own seed, so that a new builtin does not change the calls of the others.
in_turn(Seed, Functions, Count) ->
    Table = list_to_tuple([{Function, maps:get({Name, Arity}, specs(Module), [untyped(Arity)])}
                           || {Module, Name, Arity} = Function <- Functions]),
    [begin
         {Function, _} = Entry = element(Number rem tuple_size(Table) + 1, Table),
         rand:seed(exsss, {Seed, erlang:phash2(Function), Number div tuple_size(Table)}),
         call(Entry)
     end || Number <- lists:seq(0, Count - 1)].

exports(Module) -> [Function || code:which(Module) =/= non_existing, Function <- Module:module_info(exports)].

%% What has neither a -spec nor a place in the runtime is exported only for the module's own use.
specified(Module) ->
    [{Name, Arity} || {Name, Arity} <- exports(Module),
                      is_map_key({Name, Arity}, specs(Module)) orelse erlang:is_builtin(Module, Name, Arity)].

specs(Module) ->
    get({specs, Module}) =:= undefined andalso
        put({specs, Module}, maps:from_list([{local(Name), Clauses}
                                             || {attribute, _, spec, {Name, Clauses}} <- forms(Module)])),
    get({specs, Module}).

local({_Module, Name, Arity}) -> {Name, Arity};
local(Function) -> Function.

untyped(Arity) -> {type, 0, 'fun', [{type, 0, product, lists:duplicate(Arity, {type, 0, unknown, []})}, any]}.

forms(Module) ->
    case code:which(Module) of
        non_existing -> [];
        preloaded -> forms_in(filename:join([code:lib_dir(erts), "ebin", Module]));
        File -> forms_in(File)
    end.

forms_in(File) ->
    {ok, {_, [{abstract_code, {_, Forms}}]}} = beam_lib:chunks(File, [abstract_code]),
    Forms.

definition(Module, Name, Arity) ->
    get({types, Module}) =:= undefined andalso
        put({types, Module}, maps:from_list([{{Type, length(Parameters)}, {Parameters, Body}}
                                             || {attribute, _, Kind, {Type, Body, Parameters}} <- forms(Module),
                                                lists:member(Kind, [type, opaque, nominal])])),
    maps:get({Name, Arity}, get({types, Module})).

call({{Module, Name, _} = Function, Clauses}) ->
    {Types, Bounds} = signature(pick(Clauses)),
    Scope = #{module => Module, function => Name, variables => Bounds, depth => 0},
    Arguments = adjusted(Function, [value(Type, Scope) || Type <- Types]),
    case call_rules:is_sized(Function) of
        true -> {Module, Name, shrink(Arguments)};
        false -> {Module, Name, Arguments}
    end.

%% Its -spec names the state of another function.
adjusted({crypto, crypto_one_time_aead, 4}, [_ | Arguments]) ->
    [fixture({call, crypto, crypto_one_time_aead_init, [aes_128_gcm, <<1:128>>, 16, chance(50)]}) | Arguments];
%% OTP crashes on a wrong cipher, key or direction.
adjusted({crypto, crypto_one_time_aead_init, 4}, [_, _, TagSize, _]) ->
    [pick([aes_256_gcm, aes_gcm, chacha20_poly1305]), rand:bytes(32), TagSize, chance(50)];
%% Their -spec takes in states, whose insides differ.
adjusted({crypto, Name, 1}, _) when Name =:= rand_seed_alg; Name =:= rand_seed_alg_s ->
    [pick([crypto, crypto_cache, a])];
adjusted({crypto, Name, Arity}, Arguments) ->
    case call_keys:takes_keys(Name) of
        true -> call_keys:arguments(Name, Arity);
        false -> Arguments
    end;
%% A random name would be run as a command.
adjusted({erlang, open_port, 2}, [_, Options]) ->
    [pick([{spawn_executable, "absent"}, {spawn_executable, 1}, {fd, a, b}, {}]), Options];
%% The other devices are the terminal, and where a crash is reported.
adjusted({erlang, display_string, 2}, [_, Text]) ->
    [pick([stdout, a]), Text];
adjusted({erlang, open_port_after_output, 2}, Arguments) ->
    adjusted({erlang, open_port, 2}, Arguments);
adjusted(_, Arguments) ->
    Arguments.

signature({type, _, bounded_fun, [Function, Constraints]}) ->
    {Types, _} = signature(Function),
    {Types, maps:from_list([{Name, Type} || {type, _, constraint, [_, [{var, _, Name}, Type]]} <- Constraints])};
signature({type, _, 'fun', [{type, _, product, Types}, _]}) ->
    {Types, #{}}.

shrink(Integer) when is_integer(Integer) -> Integer rem ?LARGEST_SIZE;
shrink([Head | Tail]) -> [shrink(Head) | shrink(Tail)];
shrink(Tuple) when is_tuple(Tuple) -> list_to_tuple(shrink(tuple_to_list(Tuple)));
shrink(Map) when is_map(Map) -> maps:map(fun(_, Value) -> shrink(Value) end, Map);
shrink(Other) -> Other.

value(_, #{depth := ?DEEPEST}) ->
    any(0);
value(Type, #{depth := Depth} = Scope) ->
    case chance(?WRONG_PERCENT) of
        true -> any();
        false -> typed(Type, Scope#{depth := Depth + 1})
    end.

typed({var, _, Name}, #{module := Module, variables := Variables} = Scope) ->
    case {special(Module, Name), Variables} of
        {none, #{Name := Type}} -> typed(Type, Scope#{variables := maps:remove(Name, Variables)});
        {none, _} -> any();
        {Make, _} -> Make()
    end;
typed({ann_type, _, [{var, _, Name} = Variable, Type]}, #{variables := Variables} = Scope) ->
    typed(Variable, Scope#{variables := Variables#{Name => Type}});
typed({remote_type, _, [{atom, _, Module}, {atom, _, Name}, Arguments]}, Scope) ->
    typed({user_type, 0, Name, Arguments}, Scope#{module := Module});
typed({user_type, _, Name, Arguments}, #{module := Module, variables := Variables} = Scope) ->
    case special(Module, Name) of
        none ->
            {Parameters, Body} = definition(Module, Name, length(Arguments)),
            Bound = maps:from_list(lists:zip([Variable || {var, _, Variable} <- Parameters], Arguments)),
            typed(Body, Scope#{variables := maps:merge(Variables, Bound)});
        Make ->
            Make()
    end;
typed({type, _, union, Types}, Scope) -> typed(pick(Types), Scope);
typed({type, _, range, Ends}, Scope) ->
    [Low, High] = [typed(End, Scope) || End <- Ends],
    pick([Low - 1, Low, High, High + 1 | [Low + rand:uniform(min(High - Low, 40) + 1) - 1 || _ <- "four"]]);
typed({type, _, tuple, any}, _) -> call_values:row();
typed({type, _, tuple, Types}, Scope) -> list_to_tuple([value(Type, Scope) || Type <- Types]);
typed({type, _, map, any}, _) -> call_values:map(fun call_values:key/0, fun() -> any(1) end);
%% Of many options, some would nearly always be wrong.
typed({type, Line, map, Fields}, Scope) when length(Fields) > ?MOST_FIELDS ->
    typed({type, Line, map, [pick(Fields)]}, Scope);
typed({type, _, map, Fields}, Scope) ->
    maps:from_list([{typed(Key, Scope), value(Value, Scope)}
                    || {type, _, _, [Key, Value]} <- Fields, _ <- some(fun() -> 1 end)]);
typed({type, _, 'fun', [{type, _, product, Types}, Result]}, Scope) ->
    fixture({function, length(Types), value(Result, Scope)});
typed({type, _, Name, [Element | _]}, Scope) when Name =:= list; Name =:= nonempty_list; Name =:= maybe_improper_list ->
    some(fun() -> value(Element, Scope) end) ++ pick([a | lists:duplicate(30, [])]);
typed({type, _, Name, _}, _) -> basic(Name);
typed(Constant, _) -> element(2, erl_eval:expr(Constant, [])).

basic(Name) when Name =:= integer; Name =:= timeout -> call_values:integer();
basic(Name) when Name =:= non_neg_integer; Name =:= pos_integer -> abs(call_values:integer());
basic(Name) when Name =:= atom; Name =:= node; Name =:= module -> call_values:atom();
basic(Name) when Name =:= byte; Name =:= char; Name =:= arity -> pick([0, 1, 2, $a, 200, 255, 256]);
basic(Name) when Name =:= string; Name =:= nonempty_string -> call_values:text();
basic(Name) when Name =:= binary; Name =:= nonempty_binary -> call_values:binary();
basic(Name) when Name =:= iodata; Name =:= iolist -> call_values:iodata();
basic(Name) when Name =:= function; Name =:= 'fun' -> fixture({function, pick([0, 0, 1]), ok});
basic(neg_integer) -> -abs(call_values:integer());
basic(float) -> call_values:float();
basic(number) -> basic(pick([integer, float]));
basic(boolean) -> chance(50);
basic(bitstring) -> call_values:bits();
basic(nil) -> [];
basic(list) -> some(fun() -> any(1) end);
basic(pid) -> call_values:pid();
basic(reference) -> call_values:reference();
basic(port) -> call_values:port();
basic(record) -> call_values:record();
basic(unknown) ->
    {Module, Name} = pick([{ets, table}, {zlib, zstream}, {zstd, context}, {crypto, hash_state}, {crypto, mac_state},
                           {crypto, crypto_state}]),
    pick([any(), any(), call_values:integer(), call_values:binary(), (special(Module, Name))()]);
basic(_) -> pick([any(), call_values:key(), call_values:integer()]).

%% By the name of a type or a variable: what a type alone would seldom get right.
special(ets, Name) when Name =:= table; Name =:= tab; Name =:= tid -> fun call_values:table/0;
special(ets, 'Key') -> fun call_values:key/0;
special(ets, match_pattern) -> fun call_values:pattern/0;
special(Module, Name) when Module =:= ets, Name =:= match_spec; Name =:= 'MatchSpec' -> fun call_values:match_spec/0;
special(ets, Name) when Name =:= comp_match_spec; Name =:= compiled_match_spec ->
    made(ets, match_spec_compile, fun() -> [call_values:match_spec()] end);
special(ets, continuation) -> fun() -> pick(['$end_of_table', fixture({continuation, call_values:table()})]) end;
special(maps, 'Key') -> fun call_values:key/0;
special(maps, iterator) -> made(maps, iterator, fun() -> [#{call_values:key() => 1}] end);
special(binary, cp) -> made(binary, compile_pattern, fun() -> [[<<"a">>, <<"bc">>]] end);
special(re, Name) when Name =:= 'RE'; Name =:= 'Regexp' ->
    fun() -> pick([call_values:regex(), call_values:regex(), fixture({regex, call_values:regex()})]) end;
special(re, mp) -> fun() -> fixture({regex, call_values:regex()}) end;
special(zlib, zstream) ->
    fun() -> fixture({zlib, pick([none, deflateInit, deflateInit, inflateInit, inflateInit])}) end;
special(zstd, context) -> fun() -> fixture({zstd, context, [pick([compress, decompress])]}) end;
special(zstd, dict) -> fun() -> fixture({zstd, dict, [pick([compress, decompress]), call_values:binary()]}) end;
special(zstd, 'Key') -> fun() -> pick([compressionLevel, windowLog, windowLogMax, strategy, checksumFlag, a]) end;
special(zstd, Name) when Name =:= 'Frame'; Name =:= 'DictOrFrame' ->
    fun() -> call_values:damaged(iolist_to_binary(zstd:compress(call_values:binary()))) end;
special(atomics, atomics_ref) -> made(atomics, new, fun() -> [4, [{signed, chance(50)}]] end);
special(counters, counters_ref) -> made(counters, new, fun() -> [4, [pick([atomics, write_concurrency])]] end);
special(crypto, hash_state) -> made(crypto, hash_init, fun() -> [pick([md5, sha256, sha3_256, shake128])] end);
special(crypto, mac_state) -> made(crypto, mac_init, fun() -> [hmac, sha, <<"key">>] end);
special(crypto, crypto_state) ->
    made(crypto, crypto_init, fun() -> [pick([aes_128_cbc, aes_128_ctr]), <<1:128>>, <<2:128>>, chance(50)] end);
special(crypto, Name) when Name =:= 'Key'; Name =:= 'IV' ->
    fun() -> rand:bytes(pick([0, 8, 12, 16, 16, 16, 24, 32])) end;
special(_, _) -> none.

made(Module, Name, Arguments) -> fun() -> fixture({call, Module, Name, Arguments()}) end.
