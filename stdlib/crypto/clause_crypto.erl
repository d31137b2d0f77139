%% stdlib/crypto/clause_crypto.erl: the builtins of vm/crypto, and how their failures become OTP's exceptions.
%%
%% A builtin takes any term, and returns its failure. No exception of module crypto carries arguments, and no function
%% of it refuses one by a guard, since a stack trace would then show the key to whoever reads the log.
-module(clause_crypto).

-export([checked/2, retry_with_binary/4, to_integer/1, to_bytes/1, secret_power/3]).
-export([version/0, digests/0, ciphers/0, named_curves/0, key_encapsulations/0, post_quantum_signatures/0,
         random_bytes/1, add_seed/1, equal_in_constant_time/2, exclusive_or/2, modular_power/4]).
-export([digest_info/1, digest/2, digest_start/1, digest_add/2, digest_finish/1, digest_extend/2, derive_key/5, mac/4,
         mac_start/3, mac_add/2, mac_finish/1]).
-export([cipher_info/1, cipher_whole/5, cipher_start/4, cipher_add/3, cipher_finish/1, cipher_progress/1, seal/6,
         unseal/6, aead_start/4, aead_run/4]).
-export([rsa_generate/2, rsa_sign/4, rsa_verify/5, rsa_transform/5, dsa_sign/2, dsa_verify/3, dh_generate/4, dh_agree/4,
         curve_generate/2, curve_agree/3, curve_sign/3, curve_verify/4, raw_generate/2, raw_agree/3, raw_sign/3,
         raw_verify/4, encapsulate/2, decapsulate/3]).
-export([read_ber/1]).
-export_type([result/1]).

-type result(Value) :: Value | {error, Kind :: atom(), Text :: string()} | {error, eagain}.
-type pair() :: {binary(), binary()}.

%% The area is the name of the file that raises such an error in OTP, which programs match on.
-spec checked(string(), result(Value)) -> Value.
checked(_, {error, bare_badarg, _}) -> error(badarg);
checked(_, {error, low_entropy, _}) -> error(low_entropy);
checked(Area, {error, Kind, Text}) -> error({Kind, {Area, 0}, Text});
checked(_, {error, eagain}) -> error(system_limit);
checked(_, Value) -> Value.

%% A builtin comes here with a long list among its arguments, since iolist_to_binary/1 can be preempted.
-spec retry_with_binary(atom(), list(), term(), list()) -> term().
retry_with_binary(Builtin, Before, List, After) ->
    Bytes = try iolist_to_binary(List) catch error:badarg -> not_iodata end,
    apply(?MODULE, Builtin, Before ++ [Bytes | After]).

%% A number of a key is an integer, or its big-endian bytes.
-spec to_integer(term()) -> non_neg_integer().
to_integer(Integer) when is_integer(Integer), Integer >= 0 -> Integer;
to_integer(Bytes) when is_binary(Bytes) -> binary:decode_unsigned(Bytes);
to_integer(_) -> error(badarg).

-spec to_bytes(term()) -> binary().
to_bytes(0) -> <<>>;
to_bytes(Bytes) when is_binary(Bytes) -> Bytes;
to_bytes(Integer) -> binary:encode_unsigned(to_integer(Integer)).

-spec secret_power(term(), term(), term()) -> binary().
secret_power(Base, Exponent, Modulus) -> checked("bn.c", ?MODULE:modular_power(Base, Exponent, Modulus, true)).

%%% The library, and numbers

-spec version() -> {non_neg_integer(), binary()}.
version() -> erlang:nif_error(undefined).

-spec digests() -> [atom()].
digests() -> erlang:nif_error(undefined).

-spec ciphers() -> [atom()].
ciphers() -> erlang:nif_error(undefined).

-spec named_curves() -> [atom()].
named_curves() -> erlang:nif_error(undefined).

-spec key_encapsulations() -> [atom()].
key_encapsulations() -> erlang:nif_error(undefined).

-spec post_quantum_signatures() -> [atom()].
post_quantum_signatures() -> erlang:nif_error(undefined).

-spec random_bytes(term()) -> result(binary()).
random_bytes(_Count) -> erlang:nif_error(undefined).

-spec add_seed(term()) -> result(ok).
add_seed(_Seed) -> erlang:nif_error(undefined).

-spec equal_in_constant_time(term(), term()) -> result(boolean()).
equal_in_constant_time(_Left, _Right) -> erlang:nif_error(undefined).

-spec exclusive_or(term(), term()) -> result(binary()).
exclusive_or(_Left, _Right) -> erlang:nif_error(undefined).

-spec modular_power(term(), term(), term(), term()) -> result(binary()).
modular_power(_Base, _Exponent, _Modulus, _IsSecret) -> erlang:nif_error(undefined).

%%% Hashes and MACs

-spec digest_info(term()) -> result(map()).
digest_info(_Hash) -> erlang:nif_error(undefined).

-spec digest(term(), term()) -> result(binary()).
digest(_Hash, _Data) -> erlang:nif_error(undefined).

-spec digest_start(term()) -> result(reference()).
digest_start(_Hash) -> erlang:nif_error(undefined).

-spec digest_add(term(), term()) -> result(reference()).
digest_add(_State, _Data) -> erlang:nif_error(undefined).

-spec digest_finish(term()) -> result(binary()).
digest_finish(_State) -> erlang:nif_error(undefined).

-spec digest_extend(term(), term()) -> result(binary()).
digest_extend(_State, _Bits) -> erlang:nif_error(undefined).

-spec derive_key(term(), term(), term(), term(), term()) -> result(binary()).
derive_key(_Hash, _Password, _Salt, _Rounds, _Bytes) -> erlang:nif_error(undefined).

-spec mac(term(), term(), term(), term()) -> result(binary()).
mac(_Type, _Subtype, _Key, _Data) -> erlang:nif_error(undefined).

-spec mac_start(term(), term(), term()) -> result(reference()).
mac_start(_Type, _Subtype, _Key) -> erlang:nif_error(undefined).

-spec mac_add(term(), term()) -> result(ok).
mac_add(_State, _Data) -> erlang:nif_error(undefined).

-spec mac_finish(term()) -> result(binary()).
mac_finish(_State) -> erlang:nif_error(undefined).

%%% Ciphers

-spec cipher_info(term()) -> result(map()).
cipher_info(_Cipher) -> erlang:nif_error(undefined).

-spec cipher_whole(term(), term(), term(), term(), term()) -> result(binary()).
cipher_whole(_Cipher, _Key, _Iv, _Text, _Options) -> erlang:nif_error(undefined).

-spec cipher_start(term(), term(), term(), term()) -> result(reference()).
cipher_start(_Cipher, _Key, _Iv, _Options) -> erlang:nif_error(undefined).

-spec cipher_add(term(), term(), term()) -> result(binary()).
cipher_add(_State, _Text, _Iv) -> erlang:nif_error(undefined).

-spec cipher_finish(term()) -> result(binary()).
cipher_finish(_State) -> erlang:nif_error(undefined).

-spec cipher_progress(term()) -> result(map()).
cipher_progress(_State) -> erlang:nif_error(undefined).

-spec seal(term(), term(), term(), term(), term(), term()) -> result(pair()).
seal(_Cipher, _Key, _Iv, _Text, _Extra, _TagSizes) -> erlang:nif_error(undefined).

-spec unseal(term(), term(), term(), term(), term(), term()) -> result(binary() | error).
unseal(_Cipher, _Key, _Iv, _Sealed, _Extra, _Tag) -> erlang:nif_error(undefined).

-spec aead_start(term(), term(), term(), term()) -> result(reference()).
aead_start(_Cipher, _Key, _TagSize, _Seals) -> erlang:nif_error(undefined).

-spec aead_run(term(), term(), term(), term()) -> result(binary() | error).
aead_run(_State, _Iv, _Text, _Extra) -> erlang:nif_error(undefined).

%%% Public keys

-spec rsa_generate(term(), term()) -> result([binary()]).
rsa_generate(_Bits, _Exponent) -> erlang:nif_error(undefined).

-spec rsa_sign(term(), term(), term(), term()) -> result(binary()).
rsa_sign(_Hash, _Digest, _Key, _Options) -> erlang:nif_error(undefined).

-spec rsa_verify(term(), term(), term(), term(), term()) -> result(boolean()).
rsa_verify(_Hash, _Digest, _Signature, _Key, _Options) -> erlang:nif_error(undefined).

-spec rsa_transform(term(), term(), term(), term(), term()) -> result(binary()).
rsa_transform(_IsPrivate, _Encrypts, _Data, _Key, _Options) -> erlang:nif_error(undefined).

-spec dsa_sign(term(), term()) -> result(binary()).
dsa_sign(_Digest, _Key) -> erlang:nif_error(undefined).

-spec dsa_verify(term(), term(), term()) -> result(boolean()).
dsa_verify(_Digest, _Signature, _Key) -> erlang:nif_error(undefined).

-spec dh_generate(term(), term(), term(), term()) -> result(pair()).
dh_generate(_Prime, _Generator, _KeyBits, _Private) -> erlang:nif_error(undefined).

-spec dh_agree(term(), term(), term(), term()) -> result(binary()).
dh_agree(_Prime, _Generator, _Peer, _Private) -> erlang:nif_error(undefined).

-spec curve_generate(term(), term()) -> result(pair()).
curve_generate(_Curve, _Private) -> erlang:nif_error(undefined).

-spec curve_agree(term(), term(), term()) -> result(binary()).
curve_agree(_Curve, _Peer, _Private) -> erlang:nif_error(undefined).

-spec curve_sign(term(), term(), term()) -> result(binary()).
curve_sign(_Curve, _Digest, _Private) -> erlang:nif_error(undefined).

-spec curve_verify(term(), term(), term(), term()) -> result(boolean()).
curve_verify(_Curve, _Digest, _Signature, _Public) -> erlang:nif_error(undefined).

-spec raw_generate(term(), term()) -> result(pair()).
raw_generate(_Type, _Private) -> erlang:nif_error(undefined).

-spec raw_agree(term(), term(), term()) -> result(binary()).
raw_agree(_Type, _Peer, _Private) -> erlang:nif_error(undefined).

-spec raw_sign(term(), term(), term()) -> result(binary()).
raw_sign(_Type, _Message, _Private) -> erlang:nif_error(undefined).

-spec raw_verify(term(), term(), term(), term()) -> result(boolean()).
raw_verify(_Type, _Message, _Signature, _Public) -> erlang:nif_error(undefined).

-spec encapsulate(term(), term()) -> result(pair()).
encapsulate(_Type, _Public) -> erlang:nif_error(undefined).

-spec decapsulate(term(), term(), term()) -> result(binary()).
decapsulate(_Type, _Private, _Capsule) -> erlang:nif_error(undefined).

%%% For asn1rt_nif

-spec read_ber(term()) -> result({tuple(), Size :: non_neg_integer()} | {invalid, atom(), non_neg_integer()}).
read_ber(_Bytes) -> erlang:nif_error(undefined).
