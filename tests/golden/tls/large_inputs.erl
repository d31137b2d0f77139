%% Hashes, MACs, ciphers and signatures give the same for megabytes in one binary, in a long list, and off a byte
%% boundary.
%% no-gc-stress: it builds long lists
-module(large_inputs).
-export([main/1]).

main(_) ->
    Whole = binary:copy(<<<<N:32>> || N <- lists:seq(1, 1024)>>, 1100),
    <<_:1, Shifted/binary>> = <<0:1, Whole/binary>>,
    Forms = [Whole, [Piece || <<Piece:32/binary>> <= Whole], [Whole, []], Shifted],
    Key = <<7:256>>,
    Padded = [{encrypt, true}, {padding, pkcs_padding}],
    Operations = [
        {hash, fun(Data) -> crypto:hash(sha256, Data) end},
        {hash_update, fun(Data) -> crypto:hash_final(crypto:hash_update(crypto:hash_init(sha), Data)) end},
        {hmac, fun(Data) -> crypto:mac(hmac, sha, Key, Data) end},
        {poly1305, fun(Data) -> crypto:mac_final(crypto:mac_update(crypto:mac_init(poly1305, Key), Data)) end},
        {cbc, fun(Data) -> crypto:crypto_one_time(aes_256_cbc, Key, <<0:128>>, Data, Padded) end},
        {ctr, fun(Data) -> crypto:crypto_update(crypto:crypto_init(aes_256_ctr, Key, <<0:128>>, true), Data) end},
        {gcm, fun(Data) -> sealed_and_opened(aes_256_gcm, Key, Data) end},
        {ccm, fun(Data) -> sealed_and_opened(aes_256_ccm, Key, Data) end},
        {ed25519, fun(Data) -> crypto:sign(eddsa, none, Data, [Key, ed25519]) end},
        {exor, fun(Data) -> crypto:exor(Data, Whole) end}
    ],
    [io:format("~w: ~w~n", [Name, lists:usort([erlang:crc32(Operation(Form)) || Form <- Forms])])
     || {Name, Operation} <- Operations].

sealed_and_opened(Cipher, Key, Data) ->
    {Sealed, Tag} = crypto:crypto_one_time_aead(Cipher, Key, <<1:96>>, Data, "header", true),
    [Sealed, Tag, crypto:crypto_one_time_aead(Cipher, Key, <<1:96>>, Sealed, "header", Tag, false)].
