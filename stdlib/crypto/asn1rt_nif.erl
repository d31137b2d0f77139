%% stdlib/crypto/asn1rt_nif.erl: the tags and lengths of BER (X.690), which OTP reads and writes in a NIF. Generated
%% ASN.1 modules need it, and so do public_key's certificates, which httpc reads even for a plain HTTP request.
-module(asn1rt_nif).

-export([decode_ber_tlv/1, encode_ber_tlv/1]).

%% A tag is its class, shifted left by 16 bits, and its number. A constructed value is a list.
-type element() :: {Tag :: non_neg_integer(), binary() | [element()]}.

-define(CLASS_SHIFT, 16).
-define(LONG_TAG, 31).
-define(INDEFINITE, 16#80).

%% Gives the first element and the bytes after it. An error tells how many bytes came before the fault.
-spec decode_ber_tlv(iodata()) -> {element(), binary()}.
decode_ber_tlv(Data) ->
    Bytes = iolist_to_binary(Data),
    try decode(Bytes, 0) of
        {Element, Rest, _} -> {Element, Rest}
    catch
        throw:{_Reason, _Position} = Fault -> exit({error, {asn1, Fault}})
    end.

decode(<<Class:2, Form:1, ?LONG_TAG:5, 1:1, High:7, 0:1, Low:7, Rest/binary>>, Position) ->
    decode(tag(Class, High bsl 7 bor Low), Form, Rest, Position + 3);
decode(<<_:3, ?LONG_TAG:5, 1:1, _:7, 1:1, _/bits>>, Position) ->
    throw({invalid_tag, Position + 2});
decode(<<Class:2, Form:1, ?LONG_TAG:5, 0:1, Number:7, Rest/binary>>, Position) when Rest =/= <<>> ->
    decode(tag(Class, Number), Form, Rest, Position + 2);
decode(<<Class:2, Form:1, Number:5, Rest/binary>>, Position) when Number =/= ?LONG_TAG, Rest =/= <<>> ->
    decode(tag(Class, Number), Form, Rest, Position + 1);
decode(_, Position) ->
    throw({invalid_value, Position}).

tag(Class, Number) -> Class bsl ?CLASS_SHIFT bor Number.

%% The bytes start at the length. Form is 1 for a constructed value.
decode(Tag, 1, <<?INDEFINITE, Bytes/binary>>, Position) ->
    {Elements, Rest, End} = until_end_mark(Bytes, Position + 1, []),
    {{Tag, Elements}, Rest, End};
decode(_, 0, <<?INDEFINITE, _/binary>>, Position) ->
    throw({invalid_length, Position + 1});
decode(Tag, Form, <<0:1, Length:7, Bytes/binary>>, Position) ->
    take(Tag, Form, Length, Bytes, Position + 1);
decode(Tag, Form, <<1:1, Width:7, Length:Width/unit:8, Bytes/binary>>, Position) ->
    take(Tag, Form, Length, Bytes, Position + 1 + Width);
decode(_, _, _, Position) ->
    throw({invalid_length, Position}).

take(Tag, Form, Length, Bytes, Position) ->
    case Bytes of
        <<Value:Length/binary, Rest/binary>> when Form =:= 0 -> {{Tag, Value}, Rest, Position + Length};
        <<Value:Length/binary, Rest/binary>> -> {{Tag, all_in(Value, Position)}, Rest, Position + Length};
        _ -> throw({invalid_value, Position - 1})
    end.

all_in(<<>>, _) ->
    [];
all_in(Bytes, Position) ->
    {Element, Rest, Next} = decode(Bytes, Position),
    [Element | all_in(Rest, Next)].

until_end_mark(<<0, 0, Rest/binary>>, Position, Elements) ->
    {lists:reverse(Elements), Rest, Position + 2};
until_end_mark(Bytes, Position, _) when byte_size(Bytes) < 2 ->
    throw({invalid_length, Position});
until_end_mark(Bytes, Position, Elements) ->
    {Element, Rest, Next} = decode(Bytes, Position),
    until_end_mark(Rest, Next, [Element | Elements]).

-spec encode_ber_tlv(element()) -> binary() | {error, -1}.
encode_ber_tlv(Element) ->
    try
        encode(Element)
    catch
        error:_ -> {error, -1}
    end.

encode({Tag, Bytes}) when is_binary(Bytes) -> encode(Tag, 0, Bytes);
encode({Tag, Elements}) -> encode(Tag, 1, <<<<(encode(Element))/binary>> || Element <- Elements>>).

encode(Tag, Form, Bytes) ->
    Number = encode_number(Tag band (1 bsl ?CLASS_SHIFT - 1)),
    <<(Tag bsr ?CLASS_SHIFT):2, Form:1, Number/bits, (encode_length(byte_size(Bytes)))/binary, Bytes/binary>>.

encode_number(Number) when Number < ?LONG_TAG -> <<Number:5>>;
encode_number(Number) -> <<?LONG_TAG:5, (leading_groups(Number bsr 7))/binary, 0:1, Number:7>>.

leading_groups(0) -> <<>>;
leading_groups(Number) -> <<(leading_groups(Number bsr 7))/binary, 1:1, Number:7>>.

encode_length(Length) when Length < ?INDEFINITE ->
    <<Length>>;
encode_length(Length) ->
    Digits = binary:encode_unsigned(Length),
    <<1:1, (byte_size(Digits)):7, Digits/binary>>.
