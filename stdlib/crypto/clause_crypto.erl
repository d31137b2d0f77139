%% stdlib/crypto/clause_crypto.erl: the builtins of vm/crypto, and libcrypto's names for OTP's algorithms.
%%
%% A builtin gives `error` when libcrypto refuses; those of ciphers may give another atom that says why.
-module(clause_crypto).

-export([digests/0, ciphers/0, cipher_for_key/2]).
-export([version/0, random_bytes/1, add_seed/1, equal_in_constant_time/2, exclusive_or/2, modular_power/3]).
-export([digest_info/1, digest/2, digest_start/1, digest_add/2, digest_finish/1, digest_extend/2]).
-export([mac_start/4, mac_add/2, mac_finish/1, derive_key/5]).
-export([cipher_info/1, cipher_start/5, cipher_add/2, cipher_finish/1, cipher_progress/1, seal/6, unseal/6]).

-spec digests() -> #{atom() => atom()}.
digests() ->
    #{
        md5 => 'MD5',
        ripemd160 => 'RIPEMD-160',
        sha => 'SHA1',
        sha224 => 'SHA2-224',
        sha256 => 'SHA2-256',
        sha384 => 'SHA2-384',
        sha512 => 'SHA2-512',
        sha512_224 => 'SHA2-512/224',
        sha512_256 => 'SHA2-512/256',
        sha3_224 => 'SHA3-224',
        sha3_256 => 'SHA3-256',
        sha3_384 => 'SHA3-384',
        sha3_512 => 'SHA3-512',
        shake128 => 'SHAKE-128',
        shake256 => 'SHAKE-256',
        blake2b => 'BLAKE2B-512',
        blake2s => 'BLAKE2S-256',
        sm3 => 'SM3'
    }.

%% A tuple names the ciphers for keys of 16, 24 and 32 bytes.
-spec ciphers() -> #{atom() => atom() | {atom(), atom(), atom()}}.
ciphers() ->
    #{
        aes_cbc => {'AES-128-CBC', 'AES-192-CBC', 'AES-256-CBC'},
        aes_ccm => {'AES-128-CCM', 'AES-192-CCM', 'AES-256-CCM'},
        aes_cfb128 => {'AES-128-CFB', 'AES-192-CFB', 'AES-256-CFB'},
        aes_cfb8 => {'AES-128-CFB8', 'AES-192-CFB8', 'AES-256-CFB8'},
        aes_ctr => {'AES-128-CTR', 'AES-192-CTR', 'AES-256-CTR'},
        aes_ecb => {'AES-128-ECB', 'AES-192-ECB', 'AES-256-ECB'},
        aes_gcm => {'AES-128-GCM', 'AES-192-GCM', 'AES-256-GCM'},
        aes_128_cbc => 'AES-128-CBC',
        aes_192_cbc => 'AES-192-CBC',
        aes_256_cbc => 'AES-256-CBC',
        aes_128_ccm => 'AES-128-CCM',
        aes_192_ccm => 'AES-192-CCM',
        aes_256_ccm => 'AES-256-CCM',
        aes_128_cfb128 => 'AES-128-CFB',
        aes_192_cfb128 => 'AES-192-CFB',
        aes_256_cfb128 => 'AES-256-CFB',
        aes_128_cfb8 => 'AES-128-CFB8',
        aes_192_cfb8 => 'AES-192-CFB8',
        aes_256_cfb8 => 'AES-256-CFB8',
        aes_128_ctr => 'AES-128-CTR',
        aes_192_ctr => 'AES-192-CTR',
        aes_256_ctr => 'AES-256-CTR',
        aes_128_ecb => 'AES-128-ECB',
        aes_192_ecb => 'AES-192-ECB',
        aes_256_ecb => 'AES-256-ECB',
        aes_128_gcm => 'AES-128-GCM',
        aes_192_gcm => 'AES-192-GCM',
        aes_256_gcm => 'AES-256-GCM',
        aes_128_ofb => 'AES-128-OFB',
        aes_192_ofb => 'AES-192-OFB',
        aes_256_ofb => 'AES-256-OFB',
        chacha20 => 'ChaCha20',
        chacha20_poly1305 => 'ChaCha20-Poly1305',
        des_ede3_cbc => 'DES-EDE3-CBC',
        des_ede3_cfb => 'DES-EDE3-CFB',
        sm4_cbc => 'SM4-CBC',
        sm4_cfb => 'SM4-CFB',
        sm4_ctr => 'SM4-CTR',
        sm4_ecb => 'SM4-ECB',
        sm4_ofb => 'SM4-OFB'
    }.

%% Gives `unknown`, which libcrypto does not know either, if there is no such cipher.
-spec cipher_for_key(term(), binary()) -> atom().
cipher_for_key(Cipher, Key) ->
    case {maps:get(Cipher, ciphers(), unknown), byte_size(Key)} of
        {{_, Name, _}, 24} -> Name;
        {{_, _, Name}, 32} -> Name;
        {{Name, _, _}, _} -> Name;
        {Name, _} -> Name
    end.

%%% Builtins

-spec version() -> {non_neg_integer(), binary()}.
version() -> erlang:nif_error(undefined).

-spec random_bytes(non_neg_integer()) -> binary().
random_bytes(_Count) -> erlang:nif_error(undefined).

-spec add_seed(binary()) -> ok.
add_seed(_Seed) -> erlang:nif_error(undefined).

-spec equal_in_constant_time(binary(), binary()) -> boolean().
equal_in_constant_time(_Left, _Right) -> erlang:nif_error(undefined).

-spec exclusive_or(binary(), binary()) -> binary().
exclusive_or(_Left, _Right) -> erlang:nif_error(undefined).

-spec modular_power(binary(), binary(), binary()) -> binary() | error | {error, eagain}.
modular_power(_Base, _Exponent, _Modulus) -> erlang:nif_error(undefined).

-spec digest_info(atom()) -> {Type :: integer(), Size :: integer(), BlockSize :: integer()} | error.
digest_info(_Name) -> erlang:nif_error(undefined).

-spec digest(atom(), binary()) -> binary() | error.
digest(_Name, _Data) -> erlang:nif_error(undefined).

-spec digest_start(atom()) -> reference() | error.
digest_start(_Name) -> erlang:nif_error(undefined).

-spec digest_add(reference(), binary()) -> reference() | error.
digest_add(_State, _Data) -> erlang:nif_error(undefined).

-spec digest_finish(reference()) -> binary() | error.
digest_finish(_State) -> erlang:nif_error(undefined).

-spec digest_extend(reference(), non_neg_integer()) -> binary() | error.
digest_extend(_State, _Bytes) -> erlang:nif_error(undefined).

-spec mac_start(atom(), digest | cipher, atom(), binary()) -> reference() | error.
mac_start(_Name, _Parameter, _Algorithm, _Key) -> erlang:nif_error(undefined).

-spec mac_add(reference(), binary()) -> ok | error.
mac_add(_State, _Data) -> erlang:nif_error(undefined).

-spec mac_finish(reference()) -> binary() | error.
mac_finish(_State) -> erlang:nif_error(undefined).

-spec derive_key(atom(), binary(), binary(), pos_integer(), pos_integer()) -> binary() | error | {error, eagain}.
derive_key(_Digest, _Password, _Salt, _Iterations, _Bytes) -> erlang:nif_error(undefined).

-spec cipher_info(atom()) -> map() | error.
cipher_info(_Name) -> erlang:nif_error(undefined).

-spec cipher_start(atom(), binary(), binary(), boolean(), atom()) -> reference() | atom().
cipher_start(_Name, _Key, _Iv, _Encrypt, _Padding) -> erlang:nif_error(undefined).

-spec cipher_add(reference(), binary()) -> binary() | error.
cipher_add(_State, _Data) -> erlang:nif_error(undefined).

-spec cipher_finish(reference()) -> binary() | error.
cipher_finish(_State) -> erlang:nif_error(undefined).

-spec cipher_progress(reference()) -> map().
cipher_progress(_State) -> erlang:nif_error(undefined).

-spec seal(atom(), binary(), binary(), binary(), binary(), non_neg_integer()) -> {binary(), binary()} | atom().
seal(_Name, _Key, _Iv, _Text, _Extra, _TagSize) -> erlang:nif_error(undefined).

-spec unseal(atom(), binary(), binary(), binary(), binary(), binary()) -> binary() | atom().
unseal(_Name, _Key, _Iv, _Sealed, _Extra, _Tag) -> erlang:nif_error(undefined).
