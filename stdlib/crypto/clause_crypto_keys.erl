%% stdlib/crypto/clause_crypto_keys.erl: which builtin serves each public-key algorithm, and with which parts of a key.
%%
%% Like the builtins, these return their failures: see clause_crypto.
-module(clause_crypto_keys).

-export([sign/5, verify/6, generate/3, agree/4, public_half/2]).

-define(IS_EDWARDS(Curve), (Curve =:= ed25519 orelse Curve =:= ed448)).
-define(IS_MONTGOMERY(Curve), (Curve =:= x25519 orelse Curve =:= x448)).
-define(IS_PREHASHED(Algorithm), (Algorithm =:= rsa orelse Algorithm =:= dss orelse Algorithm =:= ecdsa)).
-define(BAD(Text), {error, badarg, Text}).
-define(LARGEST_DEGREE, 1024).

-type result(Value) :: clause_crypto:result(Value).

%%% Signatures

-spec sign(term(), term(), term(), term(), term()) -> result(binary()).
sign(Algorithm, Hash, Message, Key, Options) ->
    case signed_bytes(Algorithm, Hash, Message, Options) of
        {ok, Bytes} -> sign_bytes(Algorithm, Hash, Bytes, Key, Options);
        Failure -> Failure
    end.

sign_bytes(rsa, Hash, Digest, Key, Options) -> clause_crypto:rsa_sign(Hash, Digest, Key, Options);
sign_bytes(dss, _, Digest, Key, _) -> clause_crypto:dsa_sign(Digest, Key);
sign_bytes(ecdsa, _, Digest, [Key, Curve], _) -> clause_crypto:curve_sign(curve(Curve), Digest, Key);
sign_bytes(eddsa, _, Text, [Key, Curve], _) when ?IS_EDWARDS(Curve) -> clause_crypto:raw_sign(Curve, Text, Key);
sign_bytes(Algorithm, _, _, _, _) when Algorithm =:= ecdsa; Algorithm =:= eddsa -> ?BAD("Couldn't get the private key");
sign_bytes(Algorithm, _, Text, Key, _) -> clause_crypto:raw_sign(Algorithm, Text, Key).

-spec verify(term(), term(), term(), term(), term(), term()) -> result(boolean()).
verify(Algorithm, Hash, Message, Signature, Key, Options) ->
    case signed_bytes(Algorithm, Hash, Message, Options) of
        {ok, Bytes} -> verify_bytes(Algorithm, Hash, Bytes, Signature, Key, Options);
        Failure -> Failure
    end.

verify_bytes(rsa, Hash, Digest, Signature, Key, Options) ->
    clause_crypto:rsa_verify(Hash, Digest, Signature, Key, Options);
verify_bytes(dss, _, Digest, Signature, Key, _) ->
    clause_crypto:dsa_verify(Digest, Signature, Key);
verify_bytes(ecdsa, _, Digest, Signature, [Key, Curve], _) ->
    clause_crypto:curve_verify(curve(Curve), Digest, Signature, Key);
verify_bytes(eddsa, _, Text, Signature, [Key, Curve], _) when ?IS_EDWARDS(Curve) ->
    clause_crypto:raw_verify(Curve, Text, Signature, Key);
verify_bytes(Algorithm, _, _, _, _, _) when Algorithm =:= ecdsa; Algorithm =:= eddsa ->
    ?BAD("Couldn't get the public key");
verify_bytes(Algorithm, _, Text, Signature, Key, _) ->
    clause_crypto:raw_verify(Algorithm, Text, Signature, Key).

%% RSA, DSA and ECDSA sign a digest, and the others the message itself.
signed_bytes(Algorithm, _, _, Options) when Algorithm =/= rsa, Options =/= [] ->
    ?BAD("Only RSA supports Options");
signed_bytes(Algorithm, Hash, Message, _) when not ?IS_PREHASHED(Algorithm) ->
    case Algorithm =:= eddsa orelse Hash =:= none orelse is_map(clause_crypto:digest_info(Hash)) of
        true -> {ok, without_tag(Message)};
        false -> ?BAD("Bad digest type")
    end;
signed_bytes(rsa, none, Message, _) ->
    flattened(without_tag(Message));
signed_bytes(_, Hash, {digest, Data}, _) ->
    case {clause_crypto:digest_info(Hash), flattened(Data)} of
        {#{size := Size}, {ok, Digest}} when byte_size(Digest) =:= Size -> {ok, Digest};
        {#{}, _} -> ?BAD("Bad binary size for the algorithm");
        _ -> ?BAD("Bad digest type")
    end;
signed_bytes(_, Hash, Message, _) ->
    case clause_crypto:digest(Hash, Message) of
        Digest when is_binary(Digest) -> {ok, Digest};
        {error, bare_badarg, _} -> ?BAD("Not iodata");
        Failure -> Failure
    end.

without_tag({digest, Data}) -> Data;
without_tag(Data) -> Data.

flattened(Data) ->
    try {ok, iolist_to_binary(Data)} catch error:badarg -> ?BAD("Not iodata") end.

%%% Making keys, and agreeing on a secret

%% The private key is `undefined` for a new one.
-spec generate(term(), term(), term()) -> result({term(), term()} | error).
generate(rsa, {Bits, Exponent}, undefined) ->
    case clause_crypto:rsa_generate(Bits, Exponent) of
        [PublicExponent, Modulus | _] = Private -> {[PublicExponent, Modulus], Private};
        Failure -> Failure
    end;
generate(dh, [Prime, Generator], Private) ->
    clause_crypto:dh_generate(Prime, Generator, 0, Private);
generate(dh, [Prime, Generator, KeyBits], Private) ->
    clause_crypto:dh_generate(Prime, Generator, KeyBits, Private);
generate(dh, _, _) ->
    ?BAD("Not a list of a prime, a generator and perhaps a length");
generate(Type, Curve, Private) when (Type =:= ecdh orelse Type =:= eddh), ?IS_MONTGOMERY(Curve) ->
    clause_crypto:raw_generate(Curve, Private);
generate(ecdh, Curve, Private) ->
    clause_crypto:curve_generate(curve(Curve), Private);
generate(eddsa, Curve, Private) when ?IS_EDWARDS(Curve) ->
    clause_crypto:raw_generate(Curve, Private);
generate(srp, Parameters, Private) ->
    clause_srp:generate(Parameters, Private);
generate(Type, [], Private) when is_atom(Type), not ?IS_EDWARDS(Type), not ?IS_MONTGOMERY(Type) ->
    clause_crypto:raw_generate(Type, Private);
generate(_, _, _) ->
    error(function_clause).

-spec agree(term(), term(), term(), term()) -> result(binary() | error).
agree(dh, Peer, Private, [Prime, Generator]) ->
    clause_crypto:dh_agree(Prime, Generator, Peer, Private);
agree(dh, _, _, _) ->
    ?BAD("Not a list of a prime and a generator");
agree(Type, Peer, Private, Curve) when (Type =:= ecdh orelse Type =:= eddh), ?IS_MONTGOMERY(Curve) ->
    clause_crypto:raw_agree(Curve, Peer, Private);
agree(ecdh, Peer, Private, Curve) ->
    clause_crypto:curve_agree(curve(Curve), Peer, Private);
agree(srp, Peer, Keys, Parameters) ->
    clause_srp:agree(Peer, Keys, Parameters);
agree(_, _, _, _) ->
    error(function_clause).

-spec public_half(term(), term()) -> [non_neg_integer()] | {error, not_found}.
public_half(rsa, [Exponent, Modulus, _ | _]) ->
    [clause_crypto:to_integer(Exponent), clause_crypto:to_integer(Modulus)];
public_half(dss, [Prime, Order, Generator, Private]) ->
    Public = clause_crypto:secret_power(Generator, Private, Prime),
    [clause_crypto:to_integer(Part) || Part <- [Prime, Order, Generator, Public]];
public_half(_, #{engine := _}) ->
    error(notsup);
public_half(Type, _) when Type =:= rsa; Type =:= dss ->
    {error, not_found};
public_half(_, _) ->
    error(function_clause).

%%% Curves

%% In the form that vm/crypto/curves.h reads, which refuses anything else.
curve({Field, {A, B, _Seed}, Generator, Order, Cofactor}) ->
    case field(Field) of
        {Kind, Number} -> {Kind, Number, A, B, Generator, Order, Cofactor};
        unknown -> unknown
    end;
curve(Name) when is_atom(Name) ->
    Name;
curve(_) ->
    unknown.

field({prime_field, Prime}) -> {prime_field, Prime};
field({characteristic_two_field, Degree, {tpbasis, K}}) -> {binary_field, polynomial([Degree, K])};
field({characteristic_two_field, Degree, {ppbasis, K1, K2, K3}}) -> {binary_field, polynomial([Degree, K1, K2, K3])};
field(_) -> unknown.

polynomial(Powers) ->
    case lists:all(fun(Power) -> is_integer(Power) andalso Power > 0 andalso Power < ?LARGEST_DEGREE end, Powers) of
        true -> lists:foldl(fun(Power, Sum) -> Sum bor (1 bsl Power) end, 1, Powers);
        false -> unknown
    end.
