%% MD4, DES, RC2, RC4 and Blowfish, with keys of the sizes that each allows, also under HMAC and CMAC.
-module(legacy_algorithms).
-export([main/1]).

-define(TEXT, <<"sixteen bytes ok">>).

main(_) ->
    hex(md4, crypto:hash(md4, ?TEXT)),
    hex("md4 in parts", crypto:hash_final(lists:foldl(fun(Part, State) -> crypto:hash_update(State, Part) end,
                                                      crypto:hash_init(md4), ["sixteen", " bytes ok"]))),
    hex("hmac of md4", crypto:mac(hmac, md4, "key", ?TEXT)),
    Sizes = [{des_ecb, [8]}, {des_cbc, [8]}, {des_cfb, [8]}, {rc2_cbc, [5, 8, 16]}, {rc4, [5, 16, 32]},
             {blowfish_ecb, [4, 16]}, {blowfish_cbc, [16, 56]}, {blowfish_cfb64, [16]}, {blowfish_ofb64, [16]}],
    [cipher(Cipher, key(Size)) || {Cipher, Choices} <- Sizes, Size <- Choices],
    [hex(Cipher, crypto:mac(cmac, Cipher, key(Size), ?TEXT)) || {Cipher, Size} <- [{des_cbc, 8}, {blowfish_cbc, 16}]].

cipher(Cipher, Key) ->
    Iv = key(maps:get(iv_length, crypto:cipher_info(Cipher))),
    Sealed = crypto:crypto_one_time(Cipher, Key, Iv, ?TEXT, true),
    ?TEXT = crypto:crypto_update(crypto:crypto_init(Cipher, Key, Iv, false), Sealed),
    hex([atom_to_list(Cipher), $\s, integer_to_list(byte_size(Key))], Sealed).

key(Size) -> binary_part(crypto:hash(sha512, "key"), 0, Size).

hex(Label, Bytes) -> io:format("~s: ~s~n", [Label, binary:encode_hex(Bytes)]).
