%% crypto: long input, padding, every authenticated mode, random ranges and the errors.
-module(crypto_modes).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    {Key, Nonce, Long} = {crypto:hash(sha256, "key"), <<2:96>>, binary:copy(<<"0123456789">>, 20001)},
    ?SHOW("long hash", binary:encode_hex(crypto:hash(blake2b, Long))),
    ?SHOW("long mac", binary:encode_hex(crypto:mac(hmac, sha512, <<>>, Long))),
    ?SHOW("long cipher", erlang:crc32(crypto:crypto_one_time(aes_cbc, Key, <<3:128>>, Long, [{padding, zero}]))),
    ?SHOW("cmac", crypto:mac(cmac, aes_256_cbc, Key, "text")),
    ?SHOW("poly1305", crypto:mac(poly1305, Key, "text")),
    [
        ?SHOW(atom_to_list(Cipher), crypto:crypto_one_time(Cipher, Key, <<3:128>>, "text", true))
     || Cipher <- [aes_256_cbc, aes_cfb8, aes_256_cfb128, aes_ctr, chacha20]
    ],
    ?SHOW("unfilled block", kind(fun() -> crypto:crypto_one_time(aes_256_ecb, Key, "text", [{padding, none}]) end)),
    ?SHOW("progress", begin
        State = crypto:crypto_init(aes_256_ecb, Key, [{encrypt, true}, {padding, random}]),
        Sizes = [byte_size(crypto:crypto_update(State, "text")), byte_size(crypto:crypto_final(State))],
        {Sizes, lists:sort(maps:to_list(crypto:crypto_get_data(State)))}
    end),
    [
        ?SHOW(atom_to_list(Cipher), begin
            {Sealed, Tag} = crypto:crypto_one_time_aead(Cipher, Key, Nonce, Text, "extra", true),
            Open = fun(Extra) -> crypto:crypto_one_time_aead(Cipher, Key, Nonce, Sealed, Extra, Tag, false) end,
            {Sealed, Tag, Open("extra"), Open("altered")}
        end)
     || Cipher <- [aes_gcm, aes_256_ccm, chacha20_poly1305], Text <- ["text", ""]
    ],
    ?SHOW("no tag", crypto:crypto_one_time_aead(aes_256_gcm, Key, Nonce, "text", "", <<>>, false)),
    Descriptions = [crypto:hash_info(sha), crypto:cipher_info(aes_128_gcm)],
    ?SHOW("sizes", [lists:sort(maps:to_list(Description)) || Description <- Descriptions]),
    ?SHOW("mod_pow", [crypto:mod_pow(2, 10, 1000), crypto:mod_pow(<<2>>, 10, 1024)]),
    ?SHOW("every value of a range", lists:usort([rand_in(5) || _ <- lists:seq(1, 1000)])),
    ?SHOW("errors", [
        kind(Fun)
     || Fun <- [
            fun() -> crypto:hash(unknown, "") end,
            fun() -> crypto:mac(poly1305, "short", "") end,
            fun() -> crypto:crypto_one_time(aes_256_cbc, Key, <<1>>, "", true) end,
            fun() -> crypto:crypto_one_time(aes_256_gcm, Key, Nonce, "", true) end,
            fun() -> crypto:hash_equals(<<1>>, <<>>) end,
            fun() -> crypto:exor("a", "ab") end
        ]
    ]).

rand_in(Limit) -> element(1, rand:uniform_s(Limit, crypto:rand_seed_s())).

kind(Fun) ->
    try
        Fun()
    catch
        error:{Kind, _, _} -> Kind;
        error:Reason -> Reason
    end.
