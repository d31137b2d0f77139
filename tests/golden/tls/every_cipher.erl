%% otp: 27
%% Each name stands for the same cipher as in OTP.
-module(every_cipher).
-export([main/1]).

main(_) ->
    Aes = [list_to_atom(lists:concat([aes_, Bits, "_", Mode]))
           || Bits <- [128, 192, 256], Mode <- [cbc, ccm, cfb128, cfb8, ctr, ecb, gcm, ofb]],
    lists:foreach(fun show/1, Aes ++ [chacha20, chacha20_poly1305, des_ede3_cbc, des_ede3_cfb]).

show(Cipher) ->
    #{key_length := KeyLength, iv_length := IvLength, prop_aead := Seals} = crypto:cipher_info(Cipher),
    [Key, Iv, Text] = [list_to_binary(lists:seq(1, Length)) || Length <- [KeyLength, IvLength, 32]],
    Parts = case Seals of
                true -> tuple_to_list(crypto:crypto_one_time_aead(Cipher, Key, Iv, Text, "extra", true));
                false -> [crypto:crypto_one_time(Cipher, Key, Iv, Text, true)]
            end,
    io:format("~s ~s~n", [Cipher, binary:encode_hex(list_to_binary(Parts))]).
