%% tests/differential/builtins/call_keys.erl: arguments for crypto's public-key functions, which their types alone would
%% never make valid. Keys, signatures and sealed texts are real, and any part of a call may then be damaged.
-module(call_keys).
-export([takes_keys/1, arguments/2, is_repeatable/2, is_whole/1]).
-import(call_values, [pick/1, chance/1, any/0]).

-define(DAMAGED_PERCENT, 30).
-define(RSA_P, ((13 bsl 1020) + 1125)).
-define(RSA_Q, ((15 bsl 1020) + 1627)).
-define(PRIME, ?RSA_P).
-define(DSA_Q, ((1 bsl 159) + 299)).
-define(DSA_COFACTOR, ((1 bsl 864) + 8)).

takes_keys(Name) ->
    lists:member(Name, [sign, verify, public_encrypt, private_decrypt, private_encrypt, public_decrypt, generate_key,
                        compute_key, encapsulate_key, decapsulate_key, privkey_to_pubkey]).

arguments(Name, Arity) -> perhaps_damaged(lists:sublist(valid(Name), Arity)).

%% Whether a call that returns always gives the same.
is_repeatable(sign, [rsa, _, _, Key]) -> is_whole(Key);
is_repeatable(sign, [rsa, _, _, Key, Options]) ->
    is_whole(Key) andalso not is_in({rsa_padding, rsa_pkcs1_pss_padding}, Options);
is_repeatable(sign, [Algorithm | _]) -> Algorithm =:= eddsa;
is_repeatable(Name, [_, _, Key, _]) when Name =:= private_encrypt; Name =:= private_decrypt -> is_whole(Key);
%% OTP 29 passes over a private key of Diffie-Hellman, and makes a new one.
is_repeatable(generate_key, [Type, _, Private]) -> Private =/= undefined andalso Type =/= dh;
is_repeatable(Name, _) -> not lists:member(Name, [generate_key, public_encrypt, encapsulate_key]).

%% Blinding makes the results of a damaged key random.
is_whole(Key) -> lists:any(fun(Parts) -> lists:member(Key, forms(Parts)) end, rsa_private_keys()).

is_in(Element, [Head | Tail]) -> Head =:= Element orelse is_in(Element, Tail);
is_in(_, _) -> false.

valid(sign) ->
    {Algorithm, Hash, _, Private, Options} = signer(),
    [Algorithm, Hash, message(Hash), Private, Options];
valid(verify) ->
    {Algorithm, Hash, Public, Private, Options} = signer(),
    Message = message(Hash),
    [Algorithm, Hash, Message, crypto:sign(Algorithm, Hash, Message, Private, Options), Public, Options];
valid(public_encrypt) ->
    [rsa, rand:bytes(20), rsa_public(), encryption_options()];
valid(private_decrypt) ->
    [rsa, _, _, Options] = Arguments = valid(public_encrypt),
    [rsa, apply(crypto, public_encrypt, Arguments), rsa_private(), Options];
valid(private_encrypt) ->
    [rsa, rand:bytes(20), rsa_private(), pick([[], rsa_pkcs1_padding, [{signature_md, sha}]])];
valid(public_decrypt) ->
    [rsa, _, _, Options] = Arguments = valid(private_encrypt),
    [rsa, apply(crypto, private_encrypt, Arguments), rsa_public(), Options];
valid(generate_key) ->
    pick([[rsa, {pick([512, 520]), pick([3, 65537, <<17>>])}, undefined], party(), party(),
          srp_party(pick([user, host])), [eddsa, ed25519, rand:bytes(32)], [eddsa, ed448, rand:bytes(57)],
          [mldsa44, [], undefined], [kem(), [], undefined]]);
valid(compute_key) ->
    case chance(25) of
        true -> srp_agreement();
        false ->
            [Type, Parameters, Private] = party(),
            [Type, element(1, crypto:generate_key(Type, Parameters)), Private, Parameters]
    end;
valid(encapsulate_key) ->
    Type = kem(),
    [Type, element(1, crypto:generate_key(Type, []))];
valid(decapsulate_key) ->
    Type = kem(),
    {Public, Private} = crypto:generate_key(Type, []),
    [Type, Private, element(2, crypto:encapsulate_key(Type, Public))];
valid(privkey_to_pubkey) ->
    [rsa, rsa_private()].

%% {Algorithm, Hash, Public, Private, Options}
signer() ->
    Hash = pick([sha, sha224, sha256, sha384, sha512]),
    case pick([rsa, rsa, dss, ecdsa, ecdsa, eddsa | [mldsa44 || has_post_quantum()]]) of
        rsa ->
            Pss = [{rsa_padding, rsa_pkcs1_pss_padding}, {rsa_pss_saltlen, pick([-2, -1, 0, 20])},
                   {rsa_mgf1_md, sha256}],
            pick([{rsa, Hash, rsa_public(), rsa_private(), Pss},
                  {rsa, pick([Hash, Hash, md5, ripemd160, none]), rsa_public(), rsa_private(), []}]);
        dss ->
            [Prime, _, Generator] = Group = dsa_group(),
            Private = rand:uniform(?DSA_Q - 1),
            {dss, Hash, numbers(Group ++ [power(Generator, Private, Prime)]), numbers(Group ++ [Private]), []};
        ecdsa ->
            Curve = curve(),
            {Public, Private} = crypto:generate_key(ecdh, Curve, rand:bytes(13)),
            {ecdsa, Hash, [Public, Curve], [Private, Curve], []};
        eddsa ->
            {Curve, Size} = pick([{ed25519, 32}, {ed448, 57}]),
            {Public, Private} = crypto:generate_key(eddsa, Curve, rand:bytes(Size)),
            {eddsa, none, [Public, Curve], [Private, Curve], []};
        mldsa44 ->
            {Public, Private} = crypto:generate_key(mldsa44, []),
            {mldsa44, none, Public, {expandedkey, Private}, []}
    end.

has_post_quantum() -> lists:member(mldsa44, crypto:supports(public_keys)).

message(none) -> rand:bytes(36);
message(Hash) -> pick([call_values:binary(), [$a, call_values:binary()], {digest, crypto:hash(Hash, rand:bytes(1))}]).

rsa_public() -> numbers([65537, ?RSA_P * ?RSA_Q]).

rsa_private() -> numbers(pick(rsa_private_keys())).

%% Without and with the factors.
rsa_private_keys() ->
    Exponent = inverse(65537, (?RSA_P - 1) * (?RSA_Q - 1)),
    Factors = [?RSA_P, ?RSA_Q, Exponent rem (?RSA_P - 1), Exponent rem (?RSA_Q - 1), inverse(?RSA_Q, ?RSA_P)],
    [[65537, ?RSA_P * ?RSA_Q, Exponent | Rest] || Rest <- [[], Factors]].

encryption_options() ->
    Oaep = {rsa_padding, rsa_pkcs1_oaep_padding},
    pick([[], rsa_pkcs1_padding, rsa_pkcs1_oaep_padding, [{rsa_pad, rsa_pkcs1_oaep_padding}],
          [Oaep, {rsa_oaep_md, sha256}, {rsa_mgf1_md, sha}], [Oaep, {rsa_oaep_label, <<"label">>}]]).

dsa_group() ->
    Prime = ?DSA_COFACTOR * ?DSA_Q + 1,
    [Prime, ?DSA_Q, power(2, ?DSA_COFACTOR, Prime)].

power(Base, Exponent, Modulus) -> binary:decode_unsigned(crypto:mod_pow(Base, Exponent, Modulus)).

curve() ->
    Name = pick([secp256r1, secp256r1, secp384r1, pick(crypto:ec_curves() -- [ed25519, ed448, ipsec3, ipsec4])]),
    pick([Name, Name, crypto:ec_curve(Name)]).

kem() -> pick([mlkem512, mlkem768, mlkem1024]).

%% The arguments of generate_key/3.
party() ->
    pick([[dh, numbers([?PRIME, 2]), pick([rand:uniform(1 bsl 200), rand:bytes(30)])], [ecdh, curve(), rand:bytes(13)],
          [pick([ecdh, eddh]), x25519, rand:bytes(32)], [eddh, x448, rand:bytes(56)]]).

srp_party(Role) ->
    Group = [<<2>>, <<?PRIME:1024>>, pick(['3', '6', '6a'])],
    [srp, {Role, [rand:bytes(100) || Role =:= host] ++ Group}, rand:bytes(32)].

srp_agreement() ->
    Tail = [pick(['3', '6', '6a']) | pick([[], [], [rand:bytes(4)]])],
    Parameters = pick([{user, [rand:bytes(20), <<?PRIME:1024>>, <<2>> | Tail]},
                       {host, [rand:bytes(100), <<?PRIME:1024>> | Tail]}]),
    Public = fun() -> <<1, (rand:bytes(pick([20, 127])))/binary>> end,
    [srp, pick([Public(), Public(), Public(), <<?PRIME:1024>>]), {Public(), rand:bytes(32)}, Parameters].

numbers(Integers) -> pick(forms(Integers)).

forms(Integers) -> [Integers, lists:map(fun binary:encode_unsigned/1, Integers)].

inverse(1, _) -> 1;
inverse(Number, Modulus) -> Modulus - (Modulus * inverse(Modulus rem Number, Number)) div Number.

perhaps_damaged(Arguments) ->
    case chance(?DAMAGED_PERCENT) of
        true -> with_one_damaged(Arguments);
        false -> Arguments
    end.

with_one_damaged(Parts) ->
    {Before, [Part | After]} = lists:split(rand:uniform(length(Parts)) - 1, Parts),
    Before ++ [damaged(Part) | After].

damaged(<<_, _/binary>> = Bytes) -> pick([call_values:damaged(Bytes), call_values:damaged(Bytes), any()]);
damaged([_ | _] = Parts) -> pick([with_one_damaged(Parts), with_one_damaged(Parts), tl(Parts), any()]);
damaged(_) -> any().
