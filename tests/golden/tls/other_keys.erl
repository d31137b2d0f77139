%% DSA, SRP, curves given by their parameters, and more keys in turn than any cache holds.
-module(other_keys).
-export([main/1]).

-define(PRIME, <<((13 bsl 1020) + 1125):1024>>).

main(_) ->
    dsa(),
    [srp(Version) || Version <- ['3', '6', '6a']],
    [explicit(Curve) || Curve <- [secp256r1, brainpoolP160r1, sect163k1, sect233r1]],
    own_curve(),
    Keys = [crypto:generate_key(eddsa, ed25519, <<N:256>>) || N <- lists:seq(1, 80)],
    Verifies = fun({Public, Private}) ->
        crypto:verify(eddsa, none, "text", crypto:sign(eddsa, none, "text", [Private, ed25519]), [Public, ed25519])
    end,
    show("many keys", lists:all(Verifies, Keys ++ Keys)).

dsa() ->
    {Order, Cofactor} = {(1 bsl 159) + 299, (1 bsl 864) + 8},
    Prime = Cofactor * Order + 1,
    Generator = binary:decode_unsigned(crypto:mod_pow(2, Cofactor, Prime)),
    Public = [Prime, Order, Generator, binary:decode_unsigned(crypto:mod_pow(Generator, 12345, Prime))],
    Signature = crypto:sign(dss, sha, "text", [Prime, Order, Generator, 12345]),
    show(dsa, [crypto:verify(dss, sha, Text, Signature, Public) || Text <- ["text", "other"]]).

srp(Version) ->
    PasswordKey = crypto:hash(sha, "salt, name and password"),
    Verifier = crypto:mod_pow(2, PasswordKey, ?PRIME),
    {UserPublic, _} = User = crypto:generate_key(srp, {user, [<<2>>, ?PRIME, Version]}, <<12345:256>>),
    {HostPublic, _} = Host = crypto:generate_key(srp, {host, [Verifier, <<2>>, ?PRIME, Version]}, <<54321:256>>),
    Secret = crypto:compute_key(srp, HostPublic, User, {user, [PasswordKey, ?PRIME, <<2>>, Version]}),
    Secret = crypto:compute_key(srp, UserPublic, Host, {host, [Verifier, ?PRIME, Version]}),
    show(Version, {erlang:crc32(Secret), crypto:compute_key(srp, ?PRIME, Host, {host, [Verifier, ?PRIME, Version]})}).

explicit(Name) ->
    Curve = crypto:ec_curve(Name),
    {Public, Private} = crypto:generate_key(ecdh, Curve, 12345),
    Signature = crypto:sign(ecdsa, sha256, "text", [Private, Curve]),
    show(Name, {erlang:crc32(Public), crypto:verify(ecdsa, sha256, "text", Signature, [Public, Name])}).

%% With another generator, it is no curve that has a name.
own_curve() ->
    {Generator, _} = crypto:generate_key(ecdh, secp256k1, 7),
    Curve = setelement(3, crypto:ec_curve(secp256k1), Generator),
    {Public, _} = crypto:generate_key(ecdh, secp256k1, 7 * 3),
    Signature = crypto:sign(ecdsa, sha, "text", [3, Curve]),
    show("own curve", [crypto:verify(ecdsa, sha, "text", Signature, [Public, On]) || On <- [Curve, secp256k1]]).

show(Label, Value) -> io:format("~s: ~w~n", [Label, Value]).
