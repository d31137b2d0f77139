%% No call is affected by the key, the padding or the failure of the one before it, and each part of a text with a
%% dynamic IV starts afresh. The checksums are OTP's.
%% clause-only: OTP 27 dropped dynamic IVs
-module(reused_contexts).
-export([main/1]).

main(_) ->
    Macs = [{sha, "one"}, {sha, "one"}, {sha, "two"}, {md5, "two"}, {md5, ""}, {md5, <<0:800>>}, {md5, ""}],
    show(hmac, [crypto:mac(hmac, Hash, Key, "text") || {Hash, Key} <- Macs]),
    Decrypt = fun(Options) ->
        Padded = [{encrypt, false} | Options],
        try crypto:crypto_one_time(aes_128_cbc, <<1:128>>, <<2:128>>, <<3:256>>, Padded) catch error:_ -> "refused" end
    end,
    show(padding, lists:map(Decrypt, [[], [{padding, pkcs_padding}], [], [{padding, none}]])),
    Seal = fun({Cipher, IvSize, TagSize}) ->
        tuple_to_list(crypto:crypto_one_time_aead(Cipher, <<1:128>>, <<2:IvSize/unit:8>>, "text", "", TagSize, true))
    end,
    Sizes = [{12, 16}, {7, 4}, {12, 16}],
    show(sizes, [Seal({Cipher, Iv, Tag}) || Cipher <- [aes_128_gcm, aes_128_ccm], {Iv, Tag} <- Sizes]),
    [dynamic_ivs(Cipher, IvBits) || {Cipher, IvBits} <- [{aes_128_cbc, 128}, {rc4, 0}]].

dynamic_ivs(Cipher, IvBits) ->
    State = crypto:crypto_dyn_iv_init(Cipher, <<1:128>>, true),
    IsFresh = fun(Iv) ->
        crypto:crypto_dyn_iv_update(State, <<3:128>>, Iv) =:=
            crypto:crypto_one_time(Cipher, <<1:128>>, Iv, <<3:128>>, true)
    end,
    io:format("~w: ~w~n", [Cipher, [IsFresh(<<N:IvBits>>) || N <- [1, 2, 1]]]).

show(Label, Results) -> io:format("~w: ~w~n", [Label, lists:map(fun erlang:crc32/1, Results)]).
