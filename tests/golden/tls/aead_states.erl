%% One AEAD state serves many messages, also after a forgery, and agrees with the calls that take a key.
%% otp: 28
-module(aead_states).
-export([main/1]).

main(_) ->
    [check(Cipher, <<3:256>>) || Cipher <- [aes_256_gcm, chacha20_poly1305]].

check(Cipher, Key) ->
    [Sealer, Opener] = [crypto:crypto_one_time_aead_init(Cipher, Key, 16, Seals) || Seals <- [true, false]],
    Message = fun(N) ->
        Text = binary:copy(<<N>>, N),
        Sealed = crypto:crypto_one_time_aead(Sealer, <<N:96>>, [Text], "header"),
        {Body, Tag} = crypto:crypto_one_time_aead(Cipher, Key, <<N:96>>, Text, "header", true),
        {Sealed =:= <<Body/binary, Tag/binary>>, crypto:crypto_one_time_aead(Opener, <<N:96>>, Sealed, "forged"),
         crypto:crypto_one_time_aead(Opener, <<N:96>>, Sealed, "header") =:= Text}
    end,
    io:format("~w: ~w~n", [Cipher, lists:map(Message, [1, 17, 200])]).
