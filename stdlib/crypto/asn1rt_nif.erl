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
    case clause_crypto:checked("asn1_erl_nif.c", clause_crypto:read_ber(Bytes)) of
        {Element, Size} -> {Element, binary_part(Bytes, Size, byte_size(Bytes) - Size)};
        {invalid, Reason, Position} -> exit({error, {asn1, {Reason, Position}}})
    end.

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
