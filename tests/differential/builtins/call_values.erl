%% tests/differential/builtins/call_values.erl: random values, most of them near some boundary.
%%
%% What cannot be stored in a file, such as a pid or a table, is a fixture: {'$make', Recipe}. call_executor makes it.
-module(call_values).
-export([pick/1, chance/1, some/1, any/0, any/1, atom/0, integer/0, float/0, binary/0, bits/0, text/0, iodata/0, map/2,
         pid/0, port/0, reference/0, record/0, table/0, row/0, key/0, pattern/0, match_spec/0, regex/0, damaged/1,
         fixture/1]).

pick(Choices) -> lists:nth(rand:uniform(length(Choices)), Choices).
chance(Percent) -> rand:uniform(100) =< Percent.
some(Make) -> [Make() || _ <- lists:seq(1, pick([0, 1, 1, 1, 2, 2, 3, 5]))].
fixture(Recipe) -> {'$make', Recipe}.

any() -> any(2).

any(Depth) ->
    Part = fun() -> any(Depth - 1) end,
    case rand:uniform(if Depth > 0 -> 17; true -> 11 end) of
        N when N =< 3 -> integer();
        N when N =< 5 -> atom();
        6 -> float();
        7 -> binary();
        8 -> bits();
        9 -> text();
        10 -> [];
        11 -> pick([pid(), reference(), fixture({function, rand:uniform(3) - 1, ok}), {}, #{}, <<>>]);
        N when N =< 13 -> some(Part);
        N when N =< 15 -> list_to_tuple(some(Part));
        16 -> map(fun key/0, Part);
        17 -> [Part() | Part()]
    end.

%% None of these names a module with effects, or a process of the system.
atom() ->
    pick([a, b, true, false, undefined, ok, '', 'å', '日本', infinity, all, latin1, utf8, '_', '$1', nonode@nohost]).

integer() ->
    case rand:uniform(10) of
        N when N =< 6 -> rand:uniform(6) - 1;
        7 -> rand:uniform(40) - 8;
        8 -> rand:uniform(300);
        _ -> pick([1, 1, -1]) * (power_of_two() + pick([-1, 0, 1]))
    end.

power_of_two() -> 1 bsl pick([7, 8, 16, 24, 27, 31, 32, 53, 59, 60, 63, 64, 128, 1030]).

float() ->
    pick([1, -1]) * pick([0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 0.1, 5.0e-324, 1.0e-20, 1.0e15, 9007199254740992.0, 1.0e22,
                          1.152921504606847e18, 1.7976931348623157e308, rand:uniform() * 1000]).

text() ->
    case rand:uniform(5) of
        1 -> some(fun() -> pick([0, $a, $\n, 127, 128, 255, 256, 16#D800, 16#FFFF, 16#10FFFF, 16#110000]) end);
        2 -> lists:append(some(fun piece_of_number/0));
        3 -> some(fun() -> pick("abc") end);
        _ -> pick(["a", "true", "abcabc", "a b\nc\r\n", "12", "-7", "1.5e3", "ff", "<0.1.0>", "#Ref<0.1.2.3>",
                   "#Port<0.1>", "GET /a HTTP/1.1\r\n", "Host: a\r\n\r\n", "HTTP/1.0 200 OK\n", "åäö",
                   lists:duplicate(256, $a)])
    end.

piece_of_number() -> pick(["-", "+", "0", "1", "9", ".", "e", "F", "_", " ", "5.0", "99999999999"]).

binary() ->
    case rand:uniform(12) of
        1 -> rand:bytes(pick([1, 2, 8, 12, 16, 16, 24, 32, 65]));
        2 -> list_to_binary(some(fun() -> pick([0, 0, 1, 2, 3, 128, 16#C3, 16#E2, 16#F0, 255]) end));
        3 -> damaged(term_to_binary(pick([integer(), float(), {atom(), text()}, [bits() | 1], #{1 => 2}])));
        4 -> damaged(zlib:(pick([compress, zip, gzip]))(<<"abcabcabc">>));
        5 -> << <<Character/utf8>> || Character <- text(), Character < 16#D800 >>;
        _ -> << <<Character>> || Character <- text() >>
    end.

%% Half are left whole.
damaged(Bytes) ->
    Position = rand:uniform(byte_size(Bytes)) - 1,
    <<Before:Position/binary, Byte, After/binary>> = Bytes,
    pick([Bytes, Bytes, Bytes, Before, <<Before/binary, (Byte bxor 1), After/binary>>, <<Bytes/binary, 0>>]).

bits() -> <<(binary())/binary, (rand:uniform(128)):(rand:uniform(8) - 1)>>.

iodata() ->
    case rand:uniform(6) of
        1 -> some(fun() -> pick([binary(), rand:uniform(256) - 1, [binary()], []]) end);
        2 -> [binary_to_list(binary()) | binary()];
        _ -> binary()
    end.

map(Key, Value) ->
    Filler = [{N, N} || chance(10), N <- lists:seq(1, pick([31, 32, 33]))],
    maps:from_list(Filler ++ some(fun() -> {Key(), Value()} end)).

%% Only one is an atom, because OTP orders the atoms in a map by when they were made.
key() -> pick([1, 2, 3, 1.0, a, <<"k">>, {1, 2}, "k", 1 bsl 64]).

pid() -> fixture(pick([self, peer, peer, dead])).
reference() -> fixture(pick([reference, monitor, alias, timer])).

%% An open one costs a child process, so few are.
port() -> fixture({port, case chance(15) of true -> open; false -> closed end}).

record() ->
    Fields = [{Name, any(0)} || Name <- pick([[], [a], [a, b], [b, ok, a]])],
    fixture({call, records, create, [pick([a, b]), pick([a, b]), Fields, #{is_exported => chance(70)}]}).

row() -> list_to_tuple([key() | some(fun() -> pick([key(), integer()]) end)]).

table() ->
    Type = pick([set, ordered_set, ordered_set, bag, duplicate_bag]),
    Options = [pick([public, private, compressed, {write_concurrency, true}]) || chance(50)],
    fixture({table, [Type | Options], some(fun row/0) ++ some(fun row/0)}).

pattern() ->
    Part = fun() -> pick(['_', '_', '$1', '$1', '$2', key(), ['$1' | '_'], {'$2', '_'}, #{}]) end,
    pick(['_', '$1', {'$1', '$2'}, {'$1', '$2'}, {Part(), Part()}, list_to_tuple(some(Part))]).

match_spec() ->
    Expression = fun() -> expression(2) end,
    [{pattern(), [Expression() || chance(40)], [Expression() | [Expression() || chance(10)]]}
     || _ <- pick([[1], [1], [1, 2]])].

expression(0) ->
    pick(['$1', '$1', '$_', '$$', '$2', true, true, false, integer(), float(), <<"k">>, {const, key()}]);
expression(Depth) ->
    Part = fun() -> expression(rand:uniform(Depth) - 1) end,
    Unary = [is_atom, is_float, is_integer, is_list, is_number, is_tuple, is_map, is_binary, is_boolean, 'not', abs, hd,
             tl, length, round, trunc, float, floor, ceil, size, bit_size, byte_size, tuple_size, map_size,
             'bnot', '-'],
    Binary = ['and', 'or', 'xor', 'andalso', 'orelse', element, map_get, is_map_key, '+', '-', '*', '/', 'div', 'rem',
              'band', 'bor', 'bxor', '>', '>=', '<', '=<', '=:=', '==', '=/=', '/=', min, max],
    case rand:uniform(9) of
        N when N =< 2 -> {pick(Unary), Part()};
        N when N =< 5 -> {pick(Binary), Part(), Part()};
        6 -> list_to_tuple([pick([is_record, binary_part, is_function | Binary]) | some(Part)]);
        7 -> pick([{list_to_tuple(some(Part))}, some(Part), #{key => Part()}]);
        _ -> expression(0)
    end.

regex() ->
    Pieces = ["a", "b", "c", ".", "a*", "b+?", "(a)", "(b|c)", "(?<a>.)", "(x)?", "^", "$", "\\b", "\\d+", "\\s",
              "[^a]", "|", "\\1", "(?=a)", "\\R", "\\w", "(", "[", "*", "\\K", [16#C3, 16#A5]],
    list_to_binary(some(fun() -> pick(Pieces) end)).
