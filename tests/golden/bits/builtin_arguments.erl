%% Calls each number, binary and unicode builtin with every combination of some good and bad arguments. A line holds the
%% counts of results and errors, and a digest of them all. With the argument `verbose`, each call is printed.
%% no-gc-stress: it makes over 100,000 calls of builtins
-module(builtin_arguments).
-export([main/1]).

main(Args) ->
    put(verbose, Args =:= ["verbose"]),
    arithmetic(),
    number_text(),
    binaries(),
    searching(),
    iodata(),
    unicode().

arithmetic() ->
    Magnitudes = [1, 3, 1 bsl 30, 1 bsl 53, 1 bsl 59, 1 bsl 60, 1 bsl 63, 1 bsl 64, 1 bsl 128, 7 bsl 190, 1 bsl 1024],
    Integers = [Sign * M + D || M <- Magnitudes, Sign <- [1, -1], D <- [-1, 0, 1]],
    Numbers = Integers ++ floats() ++ [a],
    [try_all(erlang, Op, [Numbers, Numbers]) || Op <- ['+', '-', '*', '/', 'div', 'rem', '<', '==']],
    [try_all(erlang, Op, [[1.0 | Integers], [a | Integers]]) || Op <- ['band', 'bor', 'bxor']],
    Counts = [0, 1, -1, 3, 59, 60, 63, 64, -64, 65, 128, -129, 1100, 1 bsl 40, -1 bsl 40, 1 bsl 70, -1 bsl 70, 1.0],
    [try_all(erlang, Op, [Numbers, Counts]) || Op <- ['bsl', 'bsr']],
    [try_all(erlang, F, [Numbers]) || F <- ['+', '-', 'bnot', abs, float, round, trunc, ceil, floor]],
    [try_all(math, F, [Numbers]) || F <- [ceil, floor, sqrt]],
    try_all(math, fmod, [Numbers, [0, 2, -0.75, a]]),
    %% The last digits of these depend on the C library.
    Rounded = fun(Value) -> float_to_list(Value, [{scientific, 9}]) end,
    Few = [0, 1, -1, 0.5, -2.25, 1000, 1 bsl 1024, a],
    Unary = [acos, acosh, asin, asinh, atan, atanh, cos, cosh, erf, erfc, exp, log, log10, log2, sin, sinh, tan, tanh],
    [try_all(math, F, [Few], Rounded) || F <- Unary],
    [try_all(math, F, [Few, Few], Rounded) || F <- [atan2, pow]].

floats() ->
    <<NegativeZero/float>> = <<128, 0:56>>,
    Positive = [0.15, 0.285, 0.5, 0.49999999999999994, 2.5, 99.9999, 100.0, 1.0e3, 1234567.0e3, 1.0e-4, 1.2e-4],
    Large = [9007199254740991.0, 9007199254740992.0, math:pow(2, 60), math:pow(2, 64), 1.0e200, 1.7976931348623157e308],
    [0.0, NegativeZero | [Sign * F || F <- [5.0e-324 | Positive ++ Large], Sign <- [1, -1]]].

number_text() ->
    Integers = [0, -1, 35, 1 bsl 60, -1 bsl 60, -1 bsl 63, (1 bsl 64) - 1, -12345 bsl 200, 1.0, a],
    Bases = [1, 2, 10, 11, 16, 36, 37, a],
    [try_all(erlang, F, As) || F <- [integer_to_list, integer_to_binary], As <- [[Integers], [Integers, Bases]]],
    Long = lists:duplicate(70, $1),
    Zeros = lists:duplicate(70, $0),
    Texts =
        ["", "+", "-", "0", "-0", "+12", "--1", "1-", " 1", "1_0", "fF", "zZ", "@", "`", "{", "12a"] ++
        ["1.", ".5", "1e5"] ++
        ["9223372036854775807", "9223372036854775808", "-9223372036854775808", Long, [$- | Long], Long ++ "x"] ++
        [Zeros, Zeros ++ Long, "1.5", "-0.0", "+1.5", "1,5", "1.5e", "1.5e+", "1.5E-3", "1.5e3x", "1.5.2", "1.5\0a"] ++
        ["1.0e308", "1.0e309", "1.0e-323", "1.0e-999", "0.1e" ++ Long, Long ++ "." ++ Long, "inf", "0x1.0"],
    Lists = Texts ++ [a, [$1 | a], [$1, a], [$1, 256], "1.0" ++ a, "1.0" ++ [a], <<"1">>],
    Binaries = [list_to_binary(Text) || Text <- Texts] ++ [unaligned(<<"12">>), unaligned(<<"1.5">>), <<1:1>>, "1"],
    [try_all(erlang, list_to_integer, As) || As <- [[Lists], [Lists, Bases]]],
    [try_all(erlang, binary_to_integer, As) || As <- [[Binaries], [Binaries, Bases]]],
    try_all(erlang, list_to_float, [Lists]),
    try_all(erlang, binary_to_float, [Binaries]),
    [try_all(string, F, [Lists]) || F <- [list_to_integer, list_to_float]],
    Options =
        [[], [short], [compact], [short, {decimals, 2}], [{decimals, 2}, short], [a], [{a, 1}], [{decimals, a}], a] ++
        [[{scientific, N}] || N <- [-1, 0, 3, 249, 250]] ++
        [[{decimals, N}] || N <- [-1, 0, 1, 2, 15, 18, 19, 60, 253, 254]] ++
        [[{decimals, N}, compact] || N <- [1, 4, 30]],
    Floats = [1, a | floats()],
    [try_all(erlang, F, As) || F <- [float_to_list, float_to_binary], As <- [[Floats], [Floats, Options]]].

binaries() ->
    Long = list_to_binary(lists:seq(1, 100)),
    Subjects = [<<>>, <<1, 2, 3>>, <<0, 0, 1>>, Long, unaligned(Long), <<1, 2:3>>, <<Long/binary, 5:3>>, [1], a],
    Numbers = [-101, -2, -1, 0, 1, 2, 3, 4, 70, 100, 101, 1 bsl 64, 1.0, a],
    Pairs = [{A, B} || A <- Numbers, B <- Numbers] ++ [{1}, a],
    [try_all(erlang, F, [Subjects]) || F <- [size, byte_size, bit_size, binary_to_list, bitstring_to_list]],
    [try_all(binary, F, [Subjects]) || F <- [first, last, copy, decode_unsigned]],
    [try_all(M, F, [Subjects, Numbers]) || {M, F} <- [{erlang, split_binary}, {binary, at}, {binary, copy}]],
    Parts = [{erlang, binary_part}, {binary, part}],
    [try_all(M, F, [Subjects, Pairs]) || {M, F} <- Parts],
    [try_all(M, F, [Subjects, Numbers, Numbers]) || {M, F} <- [{erlang, binary_to_list} | Parts]],
    try_all(binary, decode_unsigned, [Subjects, [big, little, native]]),
    try_all(binary, encode_unsigned, [[255, 256, 258 bsl 200 | Numbers]]),
    try_all(binary, encode_unsigned, [[255, 256, 258 bsl 200 | Numbers], [big, little, native]]),
    try_all(binary, referenced_byte_size, [[<<>>, <<1, 2>>, binary:part(binary:copy(Long, 3), 1, 80), a]]),
    Similar = [<<1, 2, 9, 3>>, <<Long/binary, Long/binary>> | Subjects],
    Groups = [[], [Long], [Long | Long], a | [[A, B] || A <- Similar, B <- Similar]],
    [try_all(binary, F, [Groups]) || F <- [longest_common_prefix, longest_common_suffix]].

searching() ->
    Subjects = [<<>>, <<",">>, <<"abc">>, <<",ab,,abcd,bc,,">>, unaligned(<<"a,b,abab">>), <<1:1>>, "abc"],
    Good = [<<",">>, <<"ab">>, unaligned(<<"bc">>), [<<",">>], [<<"bc">>, <<"abcd">>, <<"a">>], [<<",">>, <<",,">>]],
    Bad = [<<>>, [], [<<>>], [<<"a">>, <<>>], [<<"a">> | <<"b">>], [[<<"a">>]], <<1:1>>, "a", {bm, a}, {ac, <<"a">>}],
    Scopes = [[{scope, Scope}] || Scope <- [{0, 0}, {1, 2}, {3, -2}, {2, 6}, {1, -2}, {-1, 2}, {a, 1}, a]],
    Splits = [[global], [trim], [trim_all], [global, trim], [global, trim_all], [global, trim, {scope, {1, 5}}]],
    Options = [[], a, [a], [a | a]] ++ Scopes ++ Splits,
    Patterns = Good ++ Bad,
    try_all(binary, compile_pattern, [Patterns], fun({Kind, Reference}) -> {Kind, is_reference(Reference)} end),
    [try_all(binary, F, [Subjects, Patterns]) || F <- [match, matches, split]],
    [try_all(binary, F, [Subjects, Good, Options]) || F <- [match, matches, split]].

iodata() ->
    Long = binary:copy(<<"0123456789">>, 40),
    Leaves = [0, 255, 256, -1, [], <<>>, <<1, 2>>, Long, unaligned(Long), <<1:4>>, a],
    Data = Leaves ++ [[A] || A <- Leaves] ++ lists:append([[[A | B], [[A], 7, B]] || A <- Leaves, B <- Leaves]),
    Functions = [iolist_size, iolist_to_binary, list_to_binary, list_to_bitstring, crc32, adler32, md5],
    [try_all(erlang, F, [Data]) || F <- Functions],
    try_all(binary, list_to_bin, [Data]),
    try_all(erlang, iolist_to_iovec, [Data], fun(Vector) -> << <<B/binary>> || B <- Vector>> end),
    Words = [0, 1, 16#12345678, -1, 1 bsl 32, a],
    [try_all(erlang, F, [Words, [<<>>, [1, Long], a]]) || F <- [crc32, adler32]],
    [try_all(erlang, F, [Words, Words, Words]) || F <- [crc32_combine, adler32_combine]],
    try_all(erlang, md5_update, [[<<>>, a], [<<1>>, a]]),
    try_all(erlang, md5_final, [[<<>>, <<0:8000>>, a]]).

unicode() ->
    Characters = [$a, 233, 16#20AC, 16#10FFFF, 16#110000, 16#D800, -1, 1 bsl 64],
    Pieces = [<<>>, <<"a", 195, 169>>, <<"a", 226>>, <<130>>, <<172, "b">>, <<130, 172>>, <<240, 159>>, <<152, 128>>],
    Invalid = [<<255, "a">>, <<192, 128>>, <<237, 160, 128>>, <<244, 144, 128, 128>>, <<226, "ab">>, <<1:1>>, a],
    Leaves = [[], unaligned(<<"a", 195, 169>>) | Characters ++ Pieces ++ Invalid],
    Data =
        Leaves ++
        lists:append([[[A, B], [A | B], [$x, [[A], B], $y]] || A <- Leaves, B <- Leaves]) ++
        [[A, B, C] || A <- Pieces, B <- Pieces, C <- Pieces],
    Functions = [characters_to_binary, characters_to_list],
    [try_all(unicode, F, [Data, [unicode, latin1]]) || F <- Functions],
    [try_all(unicode, F, [[<<0, 233>>], [utf8, utf16, {utf16, little}]]) || F <- Functions],
    try_all(unicode, bin_is_7bit, [Leaves]).

unaligned(Binary) ->
    Size = byte_size(Binary),
    <<_:3, Result:Size/binary, _/bits>> = list_to_bitstring([<<0:3>>, Binary, <<0:1000>>]),
    Result.

try_all(Module, Function, Choices) ->
    try_all(Module, Function, Choices, fun(Result) -> Result end).

try_all(Module, Function, Choices, Simplify) ->
    Outcomes = [outcome(Module, Function, Arguments, Simplify) || Arguments <- combinations(Choices)],
    Good = length([ok || {ok, _} <- Outcomes]),
    Digest = erlang:crc32(term_to_binary(Outcomes, [{minor_version, 2}])),
    io:format("~s:~s/~b ~b ~b ~.16b~n", [Module, Function, length(Choices), Good, length(Outcomes) - Good, Digest]).

combinations([]) -> [[]];
combinations([Choice | Choices]) -> [[First | Rest] || Rest <- combinations(Choices), First <- Choice].

%% An error's explanation follows from the top frame: the function, its arguments and the module that explains them.
outcome(Module, Function, Arguments, Simplify) ->
    Outcome =
        try apply(Module, Function, Arguments) of
            Result -> {ok, Simplify(Result)}
        catch
            error:Reason:Stack ->
                [{M0, F0, Shown, Location} | _] = Stack,
                {M, F} = public_name(M0, F0),
                Explainer = maps:get(module, proplists:get_value(error_info, Location, #{}), none),
                {Reason, M, F, Shown =:= Arguments, Explainer}
        end,
    get(verbose) andalso io:format("  ~s ~w -> ~w~n", [Function, Arguments, Outcome]),
    Outcome.

%% OTP's own traces give away some of its internal functions.
public_name(erts_internal, iolist_to_iovec_continue) -> {erlang, iolist_to_iovec};
public_name(erlang, md5_trap) -> {erlang, md5};
public_name(Module, Function) -> {Module, Function}.
