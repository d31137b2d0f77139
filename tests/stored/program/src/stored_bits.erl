%% Matching and building bitstrings.
-module(stored_bits).
-export([cases/0, parse/1, sized/2, characters/1, built/4, extended/2, tagged/1]).

-include("stored.hrl").

cases() ->
    Inputs = [<<"a long prefix, and the rest">>, <<"ab", 1, 2>>, <<1, -2:16/little, 3:4, 9:4>>, <<2, 1.5:32/float>>,
              <<3, 0, 0, "xy", 7>>, <<4, 1:1>>, <<5, 258:16/native>>, <<>>, no_bits],
    [?CASE(matches, [parse(Input) || Input <- Inputs]),
     ?CASE(tagged, [tagged(Input) || Input <- ?ID([<<"ok", 1>>, <<"no", 1>>])]),
     ?CASE(sizes, [sized(Size, <<1, 2, 3, 4, 5, 6, 7>>) || Size <- ?ID([1, 2, 3])]),
     ?CASE(characters, characters(<<16#3c0/utf8, 16#1f600/utf16-little, 16#3c0/utf32, $a>>)),
     ?CASE(built, built(-2, 1.5, <<1, 2, 3>>, 16#3c0)),
     ?CASE(not_built, {?TRY(built(atom, 1.5, <<1, 2>>, $a)), in_guard(?ID(1)), in_guard(?ID(atom))}),
     ?CASE(extended, extended(<<1>>, 3)),
     ?CASE(comprehension, << <<(Byte + 1):4>> || <<Byte>> <= ?ID(<<1, 2, 3>>) >>)].

parse(<<"a long prefix", Rest/binary>>) -> {prefix, byte_size(Rest)};
parse(<<"ab", Value:16>>) -> {short_prefix, Value};
parse(<<1, Signed:16/little-signed, High:4, Low:4>>) -> {Signed, High, Low};
parse(<<2, Float:32/float>>) -> Float;
parse(<<3, _:16, Text:2/binary, _/binary>>) -> Text;
parse(<<5, Native:16/native>>) -> Native;
parse(<<_, Bits/bitstring>>) -> Bits;
parse(<<>>) -> empty;
parse(_) -> other.

tagged(<<"ok", Value>>) -> Value;
tagged(_) -> untagged.

sized(Size, Bytes) ->
    case Bytes of
        <<_:Size/binary, Value:Size/unit:8, Part:Size/binary, Rest/binary>> -> {Value, Part, Rest};
        <<First, _/binary>> -> First
    end.

characters(<<First/utf8, Second/utf16-little, Third/utf32, _/utf8>>) -> [First, Second, Third].

built(Integer, Float, Bytes, Character) ->
    <<"text", Integer:12/little, Integer:4, Float:32/float, Bytes:2/binary, Bytes/binary, Character/utf8,
      Character/utf16, Character/utf32-little>>.

in_guard(Value) when <<Value>> =:= <<1>> -> built;
in_guard(_) -> refused.

extended(Bytes, 0) -> Bytes;
extended(Bytes, Count) -> extended(<<Bytes/binary, Count>>, Count - 1).
