%% The tags and lengths of BER, on which generated ASN.1 modules and public_key's certificates stand.
-module(ber_elements).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    Good = [<<2, 1, 5, 9>>, <<48, 3, 2, 1, 5>>, <<48, 128, 2, 1, 5, 0, 0, 7>>, <<159, 129, 1, 1, 5>>, <<127, 33, 0>>],
    Bad = [<<>>, <<2, 5, 1>>, <<48, 3, 2, 5, 5>>, <<48, 128, 2, 1, 5>>, <<4, 128, 0, 0>>, <<31, 129, 129, 1, 0>>],
    [?SHOW("decode", asn1rt_nif:decode_ber_tlv(Bytes)) || Bytes <- Good ++ Bad],
    Elements = [{2, <<5>>}, {16, [{2, <<5>>}, {16, []}]}, {131201, <<5>>}, {31, <<>>}, {2, atom}],
    [?SHOW("encode", asn1rt_nif:encode_ber_tlv(Element)) || Element <- Elements],
    Long = {16, [{4, <<0:2400>>}]},
    Encoded = asn1rt_nif:encode_ber_tlv(Long),
    ?SHOW("long", {binary_part(Encoded, 0, 8), asn1rt_nif:decode_ber_tlv(Encoded) =:= {Long, <<>>}}).
