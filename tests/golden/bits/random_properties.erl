%% Checks big integers, the bit syntax and searching against slow, plain definitions, on seeded random inputs.
-module(random_properties).
-export([main/1]).

main(_) ->
    rand:seed(exsss, 2718),
    check(division, 1500, fun division/0),
    check(close_division, 1500, fun close_division/0),
    check(bitwise, 1000, fun bitwise/0),
    check(integer_text, 300, fun integer_text/0),
    check(float_text, 1000, fun float_text/0),
    check(integer_fields, 1500, fun integer_fields/0),
    check(half_floats, 1000, fun half_floats/0),
    check(characters, 500, fun characters/0),
    check(slices, 500, fun slices/0),
    check(appending, 30, fun appending/0),
    check(searching, 1000, fun searching/0).

%% A property gives its inputs, and whether it holds for them.
check(Name, Count, Property) ->
    Failures = [Inputs || _ <- lists:seq(1, Count), {Inputs, false} <- [Property()]],
    io:format("~s: ~w~n", [Name, lists:sublist(Failures, 3)]).

between(Low, High) -> Low + rand:uniform(High - Low + 1) - 1.
one_of(List) -> lists:nth(rand:uniform(length(List)), List).

%% Long runs of zeros and ones are what make carries travel.
integer() ->
    Limbs = [one_of([0, 1, -1, 1 bsl 63, rand:uniform(1 bsl 64)]) || _ <- lists:seq(1, between(1, 6))],
    one_of([1, -1]) * (binary:decode_unsigned(<< <<Limb:64>> || Limb <- Limbs>>) bsr between(0, 63)).

bits(Size) -> << <<(between(0, 1)):1>> || _ <- lists:seq(1, Size)>>.
bit_list(Bits) -> [Bit || <<Bit:1>> <= Bits].

divides(_, 0) ->
    true;
divides(A, B) ->
    {Quotient, Remainder} = {A div B, A rem B},
    Quotient * B + Remainder =:= A andalso abs(Remainder) < abs(B) andalso Remainder * A >= 0.

division() ->
    {A, B} = {integer(), integer()},
    {{A, B}, divides(A, B) andalso (A + B) * (A - B) =:= A * A - B * B}.

close_division() ->
    B = integer(),
    A = B * rand:uniform(1 bsl between(1, 66)) + one_of([-1, 0, 1, B div 2]),
    {{A, B}, divides(A, B)}.

bitwise() ->
    {A, B, Count} = {integer(), integer(), between(0, 200)},
    Power = lists:foldl(fun(_, Product) -> Product * 2 end, 1, lists:seq(1, Count)),
    Holds = [
        (A band B) + (A bor B) =:= A + B,
        A bxor B =:= (A bor B) - (A band B),
        bnot A =:= -A - 1,
        A bsl Count =:= A * Power,
        A band (Power - 1) =:= (A rem Power + Power) rem Power,
        (A bsr Count) * Power + (A band (Power - 1)) =:= A
    ],
    {{A, B, Count}, not lists:member(false, Holds)}.

integer_text() ->
    {A, Base} = {abs(integer()), between(2, 36)},
    Text = integer_to_list(A, Base),
    Value = lists:foldl(fun(Digit, Sum) -> Sum * Base + list_to_integer([Digit], Base) end, 0, Text),
    {{A, Base}, Value =:= A andalso list_to_integer([$- | string:lowercase(Text)], Base) =:= -A}.

float_text() ->
    <<Float/float>> = <<(between(0, 1)):1, (one_of([between(0, 2046), between(1000, 1080)])):11, (bits(52))/bits>>,
    Back = [list_to_float(float_to_list(Float, Options)) || Options <- [[], [short]]],
    {Float, Back =:= [Float, Float] andalso (abs(Float) < 1.0e16 orelse trunc(Float) == Float)}.

integer_fields() ->
    {A, Size, Before} = {integer(), one_of([between(0, 70), between(0, 300)]), bits(between(0, 9))},
    Skip = bit_size(Before),
    Unsigned = A band ((1 bsl Size) - 1),
    Signed = Unsigned - ((Unsigned bsr max(Size - 1, 0)) bsl Size),
    BitsOf = fun(High, Low) -> [(A bsr Position) band 1 || Position <- lists:seq(High - 1, Low, -1)] end,
    Little = lists:append([BitsOf(min(Low + 8, Size), Low) || Low <- lists:seq(0, Size, 8)]),
    Built = <<Before/bits, A:Size, A:Size/little, 5:3>>,
    <<_:Skip, U1:Size, U2:Size/little, 5:3>> = Built,
    <<_:Skip, S1:Size/signed, S2:Size/signed-little, 5:3>> = Built,
    Expected = bit_list(Before) ++ BitsOf(Size, 0) ++ Little ++ [1, 0, 1],
    {{A, Size, Skip}, {bit_list(Built), U1, U2, S1, S2} =:= {Expected, Unsigned, Unsigned, Signed, Signed}}.

%% A value halfway between two neighbours goes to the even one.
half_floats() ->
    Code = between(0, 16#7BFE),
    <<Low:16/float, High:16/float>> = <<Code:16, (Code + 1):16>>,
    Middle = (Low + High) / 2,
    Built = <<Low:16/float, (-High):16/float-little, Middle:16/float, (Middle * 1.0000001):16/float>>,
    {Code, Built =:= <<Code:16, (Code + 16#8001):16/little, (Code + Code band 1):16, (Code + 1):16>>}.

characters() ->
    C = one_of([between(0, 16#7FF), between(16#800, 16#D7FF), between(16#E000, 16#10FFFF), 16#FFFF, 16#10000]),
    Skip = between(0, 7),
    Built = <<0:Skip, C/utf8, C/utf16, C/utf16-little, C/utf32, C/utf32-little>>,
    <<_:Skip, C1/utf8, C2/utf16, C3/utf16-little, C4/utf32, C5/utf32-little>> = Built,
    {C, lists:usort([C1, C2, C3, C4, C5]) =:= unicode:characters_to_list(<<C/utf8>>)}.

slices() ->
    Whole = bits(between(0, 900)),
    Skip = between(0, bit_size(Whole)),
    Size = between(0, bit_size(Whole) - Skip),
    <<Front:Skip/bits, Middle:Size/bits, Back/bits>> = Whole,
    Holds = [
        bit_list(Middle) =:= lists:sublist(bit_list(Whole), Skip + 1, Size),
        <<Front/bits, Middle/bits, Back/bits>> =:= Whole,
        list_to_bitstring([Front, bitstring_to_list(Middle), Back]) =:= Whole,
        (Middle < Back) =:= (bit_list(Middle) < bit_list(Back))
    ],
    {{Whole, Skip, Size}, not lists:member(false, Holds)}.

%% Appending to any version, or to the end part of one, leaves all the others as they were.
appending() ->
    Grow = fun(_, Versions) ->
        {Old, Model} = one_of([hd(Versions), hd(Versions), one_of(Versions)]),
        Skip = one_of([0, 0, between(0, min(9, length(Model)))]),
        <<_:Skip, Kept/bits>> = Old,
        More = bits(between(0, 150)),
        [{<<Kept/bits, More/bits>>, lists:nthtail(Skip, Model) ++ bit_list(More)} | Versions]
    end,
    Versions = lists:foldl(Grow, [{<<>>, []}], lists:seq(1, 40)),
    {length(Versions), lists:all(fun({Bits, Model}) -> bit_list(Bits) =:= Model end, Versions)}.

searching() ->
    Letters = one_of(["ab", "aaaaaaaaaaaaaaab", "abc"]),
    Text = fun(Size) -> list_to_binary([one_of(Letters) || _ <- lists:seq(1, Size)]) end,
    Subject = Text(between(0, 100)),
    Needles = [Text(one_of([between(1, 5), between(1, 40)])) || _ <- lists:seq(1, between(1, 4))],
    Expected = plain_matches(Subject, 0, Needles),
    Found = [binary:matches(Subject, Pattern) || Pattern <- [Needles, binary:compile_pattern(Needles)]],
    {{Subject, Needles}, Found =:= [Expected, Expected]}.

plain_matches(Subject, Start, _) when Start >= byte_size(Subject) ->
    [];
plain_matches(Subject, Start, Needles) ->
    Left = byte_size(Subject) - Start,
    case [byte_size(N) || N <- Needles, byte_size(N) =< Left, binary_part(Subject, Start, byte_size(N)) =:= N] of
        [] -> plain_matches(Subject, Start + 1, Needles);
        Sizes -> [{Start, lists:max(Sizes)} | plain_matches(Subject, Start + lists:max(Sizes), Needles)]
    end.
