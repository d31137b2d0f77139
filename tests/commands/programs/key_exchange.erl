%% `make FILE` writes fresh keys of every kind, with signatures and secrets made by them. `check FILE`, on another
%% runtime, uses both halves of each key, and prints what does not hold. Both pass over what their libcrypto lacks.
-module(key_exchange).
-export([main/1]).

-define(TEXT, <<"pay the baker">>).
-define(PSS, [{rsa_padding, rsa_pkcs1_pss_padding}, {rsa_pss_saltlen, -1}]).
-define(OAEP, [{rsa_padding, rsa_pkcs1_oaep_padding}, {rsa_oaep_md, sha256}]).

main(["make", File]) ->
    ok = file:write_file(File, term_to_binary(signatures() ++ agreements() ++ capsules()));
main(["check", File]) ->
    {ok, Bytes} = file:read_file(File),
    Proofs = [Proof || Proof <- binary_to_term(Bytes), is_supported(element(2, Proof))],
    [io:format("wrong: ~0P~n", [Proof, 8]) || Proof <- Proofs, not holds(Proof)],
    io:format("checked ~w~n", [length(Proofs)]).

is_supported(Type) -> lists:member(Type, lists:append([Names || {_, Names} <- crypto:supports()])).

signatures() ->
    Rsa = crypto:generate_key(rsa, {2048, 65537}),
    Signers =
        [{rsa, sha256, Rsa, Options} || Options <- [[], ?PSS]] ++ [{dss, sha, dsa_keys(), []}] ++
        [{ecdsa, sha256, on_curve(ecdh, Curve), []} || Curve <- curves()] ++
        [{eddsa, none, on_curve(eddsa, Curve), []} || Curve <- [ed25519, ed448]] ++
        [{Type, none, crypto:generate_key(Type, []), []} || Type <- [mldsa65, slh_dsa_sha2_128f], is_supported(Type)],
    [{sealed, rsa, Rsa, Options, crypto:public_encrypt(rsa, ?TEXT, element(1, Rsa), Options)}
     || Options <- [[], ?OAEP]] ++
        [{signed, Type, Hash, Keys, Options, crypto:sign(Type, Hash, ?TEXT, element(2, Keys), Options)}
         || {Type, Hash, Keys, Options} <- Signers].

agreements() ->
    Groups = [{dh, [(13 bsl 1020) + 1125, 2]}, {eddh, x25519}, {eddh, x448} | [{ecdh, Curve} || Curve <- curves()]],
    [begin
         [{_, Private} = Own, {Public, _} = Other] = [crypto:generate_key(Type, Group) || _ <- [1, 2]],
         {agreed, Type, Group, Own, Other, crypto:compute_key(Type, Public, Private, Group)}
     end || {Type, Group} <- Groups].

capsules() ->
    [begin
         {Public, Private} = crypto:generate_key(Type, []),
         {encapsulated, Type, Private, crypto:encapsulate_key(Type, Public)}
     end || Type <- [mlkem512, mlkem768, mlkem1024], is_supported(Type)].

curves() -> [secp256r1, secp384r1, secp521r1, secp256k1, brainpoolP256r1, sect283k1].

on_curve(Type, Curve) ->
    {Public, Private} = crypto:generate_key(Type, Curve),
    {[Public, Curve], [Private, Curve]}.

dsa_keys() ->
    {Order, Cofactor} = {(1 bsl 159) + 299, (1 bsl 864) + 8},
    Prime = Cofactor * Order + 1,
    Power = fun(Base, Exponent) -> binary:decode_unsigned(crypto:mod_pow(Base, Exponent, Prime)) end,
    {Generator, Private} = {Power(2, Cofactor), rand:uniform(Order - 1)},
    {[Prime, Order, Generator, Power(Generator, Private)], [Prime, Order, Generator, Private]}.

holds({signed, Type, Hash, {Public, Private}, Options, Signature}) ->
    Verifies = fun(Text, Claim) -> crypto:verify(Type, Hash, Text, Claim, Public, Options) end,
    Verifies(?TEXT, Signature) andalso not Verifies(<<"pay more">>, Signature) andalso
        Verifies(?TEXT, crypto:sign(Type, Hash, ?TEXT, Private, Options));
holds({sealed, rsa, {_, Private}, Options, Sealed}) ->
    crypto:private_decrypt(rsa, Sealed, Private, Options) =:= ?TEXT;
holds({agreed, Type, Group, {Public, _}, {_, OtherPrivate}, Secret}) ->
    crypto:compute_key(Type, Public, OtherPrivate, Group) =:= Secret;
holds({encapsulated, Type, Private, {Secret, Capsule}}) ->
    crypto:decapsulate_key(Type, Private, Capsule) =:= Secret.
