%% stdlib/crypto/crypto.erl: OTP's crypto, on the libcrypto that the VM is linked with.
%%
%% No function here refuses a key, a state or a text by a guard: clause_crypto says why.
-module(crypto).

-export([start/0, stop/0, version/0, info/0, info_lib/0, info_fips/0, enable_fips_mode/1, supports/0, supports/1]).
-export([hash/2, hash_xof/3, hash_init/1, hash_update/2, hash_final/1, hash_final_xof/2, hash_info/1, hash_equals/2]).
-export([mac/3, mac/4, macN/4, macN/5, mac_init/2, mac_init/3, mac_update/2, mac_final/1, mac_finalN/2]).
-export([pbkdf2_hmac/5]).
-export([cipher_info/1, crypto_init/3, crypto_init/4, crypto_update/2, crypto_final/1, crypto_get_data/1]).
-export([crypto_one_time/4, crypto_one_time/5, crypto_dyn_iv_init/3, crypto_dyn_iv_update/3]).
-export([crypto_one_time_aead/4, crypto_one_time_aead/6, crypto_one_time_aead/7, crypto_one_time_aead_init/4]).
-export([sign/4, sign/5, verify/5, verify/6, public_encrypt/4, private_decrypt/4, private_encrypt/4, public_decrypt/4]).
-export([generate_key/2, generate_key/3, compute_key/4, encapsulate_key/2, decapsulate_key/3, privkey_to_pubkey/2]).
-export([ec_curves/0, ec_curve/1]).
-export([strong_rand_bytes/1, strong_rand_range/1, rand_uniform/2, rand_seed/1]).
-export([rand_seed/0, rand_seed_s/0, rand_seed_alg/1, rand_seed_alg/2, rand_seed_alg_s/1, rand_seed_alg_s/2]).
-export([bytes_to_integer/1, exor/2, mod_pow/3]).
-export([engine_add/1, engine_by_id/1, engine_ctrl_cmd_string/3, engine_ctrl_cmd_string/4, engine_get_all_methods/0,
         engine_get_id/1, engine_get_name/1, engine_list/0, engine_load/3, engine_load/4, engine_register/2,
         engine_remove/1, engine_unload/1, engine_unload/2, engine_unregister/2, ensure_engine_loaded/2,
         ensure_engine_loaded/3, ensure_engine_unloaded/1, ensure_engine_unloaded/2]).
-export_type([hash_state/0, mac_state/0, crypto_state/0]).

-import(clause_crypto, [checked/2]).

-opaque hash_state() :: reference().
-opaque mac_state() :: reference().
-opaque crypto_state() :: reference().
-type cipher_options() :: boolean() | [{encrypt, boolean()} | {padding, atom()}].
-type key_number() :: non_neg_integer() | binary().
-type message() :: iodata() | {digest, iodata()}.
-type rsa_options() :: atom() | [{atom(), term()}].

-define(HASH, "hash.c").
-define(MAC, "mac.c").
-define(CIPHER, "api_ng.c").
-define(AEAD, "aead.c").
-define(KEY, "pkey.c").
-define(NUMBER, "bn.c").

%%% The library

-spec start() -> ok | {error, term()}.
start() -> application:start(crypto).

-spec stop() -> ok | {error, term()}.
stop() -> application:stop(crypto).

%% That of the application whose libraries were packed.
-spec version() -> string().
version() ->
    _ = application:load(crypto),
    {ok, Version} = application:get_key(crypto, vsn),
    Version.

-spec info() -> map().
info() ->
    {_, Library} = clause_crypto:version(),
    #{
        otp_crypto_version => version(),
        compile_type => normal,
        link_type => static,
        cryptolib_version_compiled => binary_to_list(Library),
        cryptolib_version_linked => binary_to_list(Library),
        fips_provider_available => false
    }.

-spec info_lib() -> [{binary(), integer(), binary()}].
info_lib() ->
    {Number, Text} = clause_crypto:version(),
    [{<<"OpenSSL">>, Number, Text}].

-spec info_fips() -> not_supported.
info_fips() -> not_supported.

-spec enable_fips_mode(boolean()) -> boolean().
enable_fips_mode(Enable) when is_boolean(Enable) -> not Enable;
enable_fips_mode(Other) -> error(badarg, [Other]).

-spec supports() -> [{atom(), [atom()]}].
supports() -> [{Kind, supports(Kind)} || Kind <- [hashs, ciphers, kems, public_keys, macs, curves, rsa_opts]].

-spec supports(atom()) -> [atom()].
supports(hashs) ->
    clause_crypto:digests();
supports(ciphers) ->
    clause_crypto:ciphers();
supports(kems) ->
    clause_crypto:key_encapsulations();
supports(public_keys) ->
    clause_crypto:post_quantum_signatures() ++ [rsa, dss, dh, ec_gf2m, ecdsa, ecdh, eddsa, eddh, srp];
supports(macs) ->
    [cmac, hmac, poly1305];
supports(curves) ->
    clause_crypto:named_curves() ++ [ed25519, ed448, x25519, x448];
supports(rsa_opts) ->
    [rsa_pkcs1_pss_padding, rsa_pss_saltlen, rsa_mgf1_md, rsa_pkcs1_oaep_padding, rsa_oaep_label, rsa_oaep_md,
     signature_md, rsa_pkcs1_padding, rsa_x931_padding, rsa_no_padding].

%%% Hashes

-spec hash(atom(), iodata()) -> binary().
hash(Hash, Data) -> checked(?HASH, clause_crypto:digest(Hash, Data)).

-spec hash_xof(shake128 | shake256, iodata(), Bits :: non_neg_integer()) -> binary().
hash_xof(Hash, Data, Bits) -> hash_final_xof(hash_update(hash_init(Hash), Data), Bits).

-spec hash_init(atom()) -> hash_state().
hash_init(Hash) -> checked(?HASH, clause_crypto:digest_start(Hash)).

-spec hash_update(hash_state(), iodata()) -> hash_state().
hash_update(State, Data) -> checked(?HASH, clause_crypto:digest_add(State, Data)).

-spec hash_final(hash_state()) -> binary().
hash_final(State) -> checked(?HASH, clause_crypto:digest_finish(State)).

-spec hash_final_xof(hash_state(), Bits :: non_neg_integer()) -> binary().
hash_final_xof(State, Bits) -> checked(?HASH, clause_crypto:digest_extend(State, Bits)).

-spec hash_info(atom()) -> #{type | size | block_size := integer()}.
hash_info(Hash) -> checked(?HASH, clause_crypto:digest_info(Hash)).

-spec hash_equals(binary(), binary()) -> boolean().
hash_equals(Left, Right) -> checked(?HASH, clause_crypto:equal_in_constant_time(Left, Right)).

%%% MACs and derived keys

-spec mac(poly1305, iodata(), iodata()) -> binary().
mac(Type, Key, Data) -> mac(without_subtype(Type), undefined, Key, Data).

-spec mac(hmac | cmac | poly1305, atom(), iodata(), iodata()) -> binary().
mac(Type, Subtype, Key, Data) -> checked(?MAC, clause_crypto:mac(Type, Subtype, Key, Data)).

-spec macN(poly1305, iodata(), iodata(), pos_integer()) -> binary().
macN(Type, Key, Data, Length) -> macN(Type, undefined, Key, Data, Length).

-spec macN(hmac | cmac | poly1305, atom(), iodata(), iodata(), pos_integer()) -> binary().
macN(Type, Subtype, Key, Data, Length) -> shortened(mac(Type, Subtype, Key, Data), Length).

-spec mac_init(poly1305, iodata()) -> mac_state().
mac_init(Type, Key) -> mac_init(without_subtype(Type), undefined, Key).

-spec mac_init(hmac | cmac | poly1305, atom(), iodata()) -> mac_state().
mac_init(Type, Subtype, Key) -> checked(?MAC, clause_crypto:mac_start(Type, Subtype, Key)).

-spec mac_update(mac_state(), iodata()) -> mac_state().
mac_update(State, Data) ->
    ok = checked(?MAC, clause_crypto:mac_add(State, Data)),
    State.

-spec mac_final(mac_state()) -> binary().
mac_final(State) -> checked(?MAC, clause_crypto:mac_finish(State)).

-spec mac_finalN(mac_state(), pos_integer()) -> binary().
mac_finalN(State, Length) -> shortened(mac_final(State), Length).

without_subtype(poly1305) -> poly1305;
without_subtype(_) -> error(function_clause).

shortened(Mac, Length) when is_integer(Length), Length >= 0, Length =< byte_size(Mac) -> binary_part(Mac, 0, Length);
shortened(_, _) -> error(badarg).

-spec pbkdf2_hmac(atom(), binary(), binary(), pos_integer(), pos_integer()) -> binary().
pbkdf2_hmac(Hash, Password, Salt, Rounds, Length) ->
    checked("pbkdf2_hmac.c", clause_crypto:derive_key(Hash, Password, Salt, Rounds, Length)).

%%% Ciphers

-spec cipher_info(atom()) -> map().
cipher_info(Cipher) -> checked(?CIPHER, clause_crypto:cipher_info(Cipher)).

-spec crypto_init(atom(), iodata(), cipher_options()) -> crypto_state().
crypto_init(Cipher, Key, Options) -> crypto_init(Cipher, Key, <<>>, Options).

-spec crypto_init(atom(), iodata(), iodata() | undefined, cipher_options()) -> crypto_state().
crypto_init(Cipher, Key, Iv, Options) -> checked(?CIPHER, clause_crypto:cipher_start(Cipher, Key, Iv, Options)).

-spec crypto_update(crypto_state(), iodata()) -> binary().
crypto_update(State, Data) -> checked(?CIPHER, clause_crypto:cipher_add(State, Data, undefined)).

-spec crypto_final(crypto_state()) -> binary().
crypto_final(State) -> checked(?CIPHER, clause_crypto:cipher_finish(State)).

-spec crypto_get_data(crypto_state()) -> map().
crypto_get_data(State) -> checked(?CIPHER, clause_crypto:cipher_progress(State)).

%% OTP has these two up to release 26.
-spec crypto_dyn_iv_init(atom(), iodata(), cipher_options()) -> crypto_state().
crypto_dyn_iv_init(Cipher, Key, Options) -> crypto_init(Cipher, Key, undefined, Options).

-spec crypto_dyn_iv_update(crypto_state(), iodata(), iodata()) -> binary().
crypto_dyn_iv_update(State, Data, Iv) -> checked(?CIPHER, clause_crypto:cipher_add(State, Data, Iv)).

-spec crypto_one_time(atom(), iodata(), iodata(), cipher_options()) -> binary().
crypto_one_time(Cipher, Key, Data, Options) -> crypto_one_time(Cipher, Key, <<>>, Data, Options).

-spec crypto_one_time(atom(), iodata(), iodata(), iodata(), cipher_options()) -> binary().
crypto_one_time(Cipher, Key, Iv, Data, Options) ->
    checked(?CIPHER, clause_crypto:cipher_whole(Cipher, Key, Iv, Data, Options)).

-spec crypto_one_time_aead(atom(), iodata(), iodata(), iodata(), iodata(), true) -> {binary(), binary()}.
crypto_one_time_aead(Cipher, Key, Iv, Text, Extra, true) ->
    checked(?AEAD, clause_crypto:seal(Cipher, Key, Iv, Text, Extra, []));
crypto_one_time_aead(_, _, _, _, _, _) ->
    error(function_clause).

-spec crypto_one_time_aead(atom(), iodata(), iodata(), iodata(), iodata(), pos_integer() | iodata(), boolean()) ->
    {binary(), binary()} | binary() | error.
crypto_one_time_aead(Cipher, Key, Iv, Text, Extra, TagSize, true) ->
    checked(?AEAD, clause_crypto:seal(Cipher, Key, Iv, Text, Extra, [TagSize]));
crypto_one_time_aead(Cipher, Key, Iv, Sealed, Extra, Tag, false) ->
    checked(?AEAD, clause_crypto:unseal(Cipher, Key, Iv, Sealed, Extra, Tag));
crypto_one_time_aead(_, _, _, _, _, _, _) ->
    checked(?AEAD, {error, badarg, "Not a boolean"}).

-spec crypto_one_time_aead_init(atom(), iodata(), pos_integer(), boolean()) -> crypto_state().
crypto_one_time_aead_init(Cipher, Key, TagSize, Seals) ->
    checked(?AEAD, clause_crypto:aead_start(Cipher, Key, TagSize, Seals)).

-spec crypto_one_time_aead(crypto_state(), iodata(), iodata(), iodata()) -> binary() | error.
crypto_one_time_aead(State, Iv, Text, Extra) -> checked(?AEAD, clause_crypto:aead_run(State, Iv, Text, Extra)).

%%% Public keys

-spec sign(atom(), atom(), message(), term()) -> binary().
sign(Algorithm, Hash, Message, Key) -> sign(Algorithm, Hash, Message, Key, []).

-spec sign(atom(), atom(), message(), term(), rsa_options()) -> binary().
sign(Algorithm, Hash, Message, Key, Options) ->
    checked(?KEY, clause_crypto_keys:sign(Algorithm, Hash, Message, Key, Options)).

-spec verify(atom(), atom(), message(), binary(), term()) -> boolean().
verify(Algorithm, Hash, Message, Signature, Key) -> verify(Algorithm, Hash, Message, Signature, Key, []).

-spec verify(atom(), atom(), message(), binary(), term(), rsa_options()) -> boolean().
verify(Algorithm, Hash, Message, Signature, Key, Options) ->
    checked(?KEY, clause_crypto_keys:verify(Algorithm, Hash, Message, Signature, Key, Options)).

-spec public_encrypt(rsa, binary(), [key_number()], rsa_options()) -> binary().
public_encrypt(Algorithm, Text, Key, Options) -> transform(Algorithm, public, encrypt, Text, Key, Options).

-spec private_decrypt(rsa, binary(), [key_number()], rsa_options()) -> binary().
private_decrypt(Algorithm, Text, Key, Options) -> transform(Algorithm, private, decrypt, Text, Key, Options).

-spec private_encrypt(rsa, binary(), [key_number()], rsa_options()) -> binary().
private_encrypt(Algorithm, Text, Key, Options) -> transform(Algorithm, private, encrypt, Text, Key, Options).

-spec public_decrypt(rsa, binary(), [key_number()], rsa_options()) -> binary().
public_decrypt(Algorithm, Text, Key, Options) -> transform(Algorithm, public, decrypt, Text, Key, Options).

transform(rsa, Half, Direction, Text, Key, Options) ->
    checked(?KEY, clause_crypto:rsa_transform(Half =:= private, Direction =:= encrypt, Text, Key, Options));
transform(_, _, _, _, _, _) ->
    checked(?KEY, {error, badarg, "Bad algorithm"}).

-spec generate_key(atom(), term()) -> {Public :: term(), Private :: term()} | error.
generate_key(Type, Parameters) -> generate_key(Type, Parameters, undefined).

-spec generate_key(atom(), term(), term()) -> {Public :: term(), Private :: term()} | error.
generate_key(Type, Parameters, Private) -> checked(?KEY, clause_crypto_keys:generate(Type, Parameters, Private)).

-spec compute_key(dh | ecdh | eddh | srp, key_number(), term(), term()) -> binary() | error.
compute_key(Type, Peer, Private, Parameters) ->
    checked(?KEY, clause_crypto_keys:agree(Type, Peer, Private, Parameters)).

-spec encapsulate_key(atom(), binary()) -> {Secret :: binary(), Capsule :: binary()}.
encapsulate_key(Type, Public) -> checked(?KEY, clause_crypto:encapsulate(Type, Public)).

-spec decapsulate_key(atom(), binary(), binary()) -> binary().
decapsulate_key(Type, Private, Capsule) -> checked(?KEY, clause_crypto:decapsulate(Type, Private, Capsule)).

-spec privkey_to_pubkey(rsa | dss, [key_number()] | map()) -> [non_neg_integer()] | {error, not_found}.
privkey_to_pubkey(Type, Private) -> clause_crypto_keys:public_half(Type, Private).

-spec ec_curves() -> [atom()].
ec_curves() -> clause_crypto:named_curves() ++ [ed25519, ed448].

-spec ec_curve(atom()) -> tuple().
ec_curve(Name) -> crypto_ec_curves:curve(Name).

%%% Random numbers

-spec strong_rand_bytes(non_neg_integer()) -> binary().
strong_rand_bytes(Count) -> checked(?NUMBER, clause_crypto:random_bytes(Count)).

%% From zero to below the limit. A draw past it is thrown away, so that all values are equally likely.
-spec strong_rand_range(pos_integer()) -> non_neg_integer(); (binary()) -> binary().
strong_rand_range(Limit) when is_binary(Limit) ->
    clause_crypto:to_bytes(strong_rand_range(bytes_to_integer(Limit)));
strong_rand_range(Limit) when is_integer(Limit), Limit > 0 ->
    <<Top, Rest/binary>> = binary:encode_unsigned(Limit - 1),
    draw_below(Limit, length(integer_to_list(Top, 2)) + bit_size(Rest));
strong_rand_range(Limit) ->
    error(badarg, [Limit]).

draw_below(Limit, Bits) ->
    case strong_rand_bytes((Bits + 7) div 8) of
        <<Value:Bits, _/bits>> when Value < Limit -> Value;
        _ -> draw_below(Limit, Bits)
    end.

-spec rand_uniform(integer(), integer()) -> integer().
rand_uniform(Low, High) when is_integer(Low), is_integer(High) -> Low + strong_rand_range(High - Low).

-spec rand_seed(binary()) -> ok.
rand_seed(Seed) when is_binary(Seed) -> checked(?NUMBER, clause_crypto:add_seed(Seed));
rand_seed(_) -> error(function_clause).

-spec rand_seed() -> rand:state().
rand_seed() -> rand_seed_alg(crypto).

-spec rand_seed_s() -> rand:state().
rand_seed_s() -> rand_seed_alg_s(crypto).

-spec rand_seed_alg(atom() | tuple()) -> rand:state().
rand_seed_alg(Algorithm) -> rand:seed(rand_seed_alg_s(Algorithm)).

-spec rand_seed_alg(crypto_aes | crypto_prng1, iodata()) -> rand:state().
rand_seed_alg(Algorithm, Seed) -> rand:seed(rand_seed_alg_s(Algorithm, Seed)).

-spec rand_seed_alg_s(atom() | tuple()) -> rand:state().
rand_seed_alg_s(Algorithm) -> clause_crypto_rand:new(Algorithm).

-spec rand_seed_alg_s(crypto_aes | crypto_prng1, iodata()) -> rand:state().
rand_seed_alg_s(Algorithm, Seed) -> clause_crypto_rand:new(Algorithm, Seed).

%%% Numbers and bytes

-spec bytes_to_integer(binary()) -> non_neg_integer().
bytes_to_integer(Bytes) when is_binary(Bytes) -> binary:decode_unsigned(Bytes);
bytes_to_integer(_) -> error(function_clause).

-spec exor(iodata(), iodata()) -> binary().
exor(Left, Right) -> checked(?NUMBER, clause_crypto:exclusive_or(Left, Right)).

-spec mod_pow(key_number(), key_number(), key_number()) -> binary().
mod_pow(Base, Exponent, Modulus) -> checked(?NUMBER, clause_crypto:modular_power(Base, Exponent, Modulus, false)).

%%% Engines are shared libraries. As in an OTP that was built without them, these raise `notsup`.

-spec engine_add(term()) -> no_return().
engine_add(_) -> error(notsup).
-spec engine_by_id(term()) -> no_return().
engine_by_id(_) -> error(notsup).
-spec engine_ctrl_cmd_string(term(), term(), term()) -> no_return().
engine_ctrl_cmd_string(_, _, _) -> error(notsup).
-spec engine_ctrl_cmd_string(term(), term(), term(), term()) -> no_return().
engine_ctrl_cmd_string(_, _, _, _) -> error(notsup).
-spec engine_get_all_methods() -> no_return().
engine_get_all_methods() -> error(notsup).
-spec engine_get_id(term()) -> no_return().
engine_get_id(_) -> error(notsup).
-spec engine_get_name(term()) -> no_return().
engine_get_name(_) -> error(notsup).
-spec engine_list() -> no_return().
engine_list() -> error(notsup).
-spec engine_load(term(), term(), term()) -> no_return().
engine_load(_, _, _) -> error(notsup).
-spec engine_load(term(), term(), term(), term()) -> no_return().
engine_load(_, _, _, _) -> error(notsup).
-spec engine_register(term(), term()) -> no_return().
engine_register(_, _) -> error(notsup).
-spec engine_remove(term()) -> no_return().
engine_remove(_) -> error(notsup).
-spec engine_unload(term()) -> no_return().
engine_unload(_) -> error(notsup).
-spec engine_unload(term(), term()) -> no_return().
engine_unload(_, _) -> error(notsup).
-spec engine_unregister(term(), term()) -> no_return().
engine_unregister(_, _) -> error(notsup).
-spec ensure_engine_loaded(term(), term()) -> no_return().
ensure_engine_loaded(_, _) -> error(notsup).
-spec ensure_engine_loaded(term(), term(), term()) -> no_return().
ensure_engine_loaded(_, _, _) -> error(notsup).
-spec ensure_engine_unloaded(term()) -> no_return().
ensure_engine_unloaded(_) -> error(notsup).
-spec ensure_engine_unloaded(term(), term()) -> no_return().
ensure_engine_unloaded(_, _) -> error(notsup).
