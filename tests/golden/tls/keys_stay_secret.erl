%% A key shows neither in a serialised state, nor in the reason or the stack trace of an error.
%% clause-only: OTP's stack traces hold the arguments
-module(keys_stay_secret).
-export([main/1]).

-define(KEY, <<"thirty-two bytes of secret key!!">>).

main(_) ->
    Key = ?KEY,
    Number = binary:decode_unsigned(Key),
    States = [crypto:crypto_one_time_aead_init(aes_256_gcm, Key, 16, true), crypto:mac_init(hmac, sha256, Key),
              crypto:crypto_init(aes_256_ctr, Key, <<0:128>>, true), crypto:hash_update(crypto:hash_init(sha), Key)],
    io:format("states that show it: ~w~n", [length(lists:filter(fun shows_key/1, States))]),
    Calls = [
        {hash, [sha256, [Key, wrong]]}, {hash_update, [wrong, Key]}, {hash_equals, [Key, <<>>]}, {exor, [Key, <<>>]},
        {mac, [hmac, sha256, [Key, wrong], "text"]}, {mac, [wrong, Key, "text"]}, {mac_init, [wrong, Key]},
        {mac, [hmac, sha256, Key, [lists:duplicate(100000, Key), wrong]]}, {macN, [hmac, sha, Key, "text", 99]},
        {pbkdf2_hmac, [sha, Key, "salt", 1, 1]}, {pbkdf2_hmac, [sha, Key, <<>>, 1 bsl 40, 1]},
        {crypto_init, [aes_128_ctr, Key, <<0:128>>, true]}, {crypto_one_time, [aes_256_cbc, Key, <<>>, "text", true]},
        {crypto_one_time_aead, [aes_256_gcm, Key, <<0:96>>, "text", "", false]},
        {crypto_one_time_aead, [aes_256_gcm, Key, <<0:96>>, "text", "", 16, wrong]},
        {crypto_one_time_aead_init, [aes_256_gcm, Key, wrong, true]}, {crypto_one_time_aead, [wrong, <<>>, Key, ""]},
        {sign, [rsa, sha256, "text", [3, Number]]}, {sign, [rsa, sha256, "text", [3, 35, Number], [wrong]]},
        {sign, [ecdsa, sha256, "text", [Key, wrong]]}, {sign, [eddsa, none, "text", Key]},
        {sign, [wrong, sha256, "text", Key]}, {private_decrypt, [rsa, <<1>>, [Key], []]},
        {private_encrypt, [wrong, <<1>>, [Key], []]}, {generate_key, [wrong, wrong, Key]},
        {generate_key, [ecdh, secp112r1, Key]}, {generate_key, [srp, {user, [<<2>>, wrong, '6a']}, Key]},
        {compute_key, [ecdh, <<4, 1:512>>, Key, secp256r1]}, {compute_key, [eddh, <<0:256>>, Key, x25519]},
        {compute_key, [dh, 1, Number, [23, 5]]},
        {compute_key, [srp, <<2>>, {wrong, Key}, {host, [<<2>>, <<23>>, '6a']}]},
        {decapsulate_key, [mlkem768, Key, <<>>]}, {mod_pow, [2, Number, 0]}, {bytes_to_integer, [[Key]]},
        {rand_seed, [[Key]]}, {rand_seed_alg_s, [wrong, Key]}, {engine_load, [Key, [], []]}
    ],
    Outcomes = [{outcome(Name, Arguments), Name} || {Name, Arguments} <- Calls],
    io:format("errors that hide it: ~w~n", [length([Name || {hidden, Name} <- Outcomes])]),
    io:format("other outcomes: ~w~n", [[Outcome || {How, _} = Outcome <- Outcomes, How =/= hidden]]).

outcome(Name, Arguments) ->
    try apply(crypto, Name, Arguments) of
        _ -> returned
    catch
        error:Reason:Stack ->
            case shows_key({Reason, Stack}) of
                true -> shown;
                false -> hidden
            end
    end.

%% A large integer is serialised with its low byte first.
shows_key(Term) ->
    Reversed = list_to_binary(lists:reverse(binary_to_list(?KEY))),
    binary:match(term_to_binary(Term), [?KEY, Reversed]) =/= nomatch.
