%% stdlib/crypto/clause_srp.erl: the Secure Remote Password protocol: version 3 (RFC 2945), 6, and 6a (RFC 5054).
%%
%% A public value that is a multiple of the prime would fix the secret, and gives `error`.
-module(clause_srp).

-export([generate/2, agree/3]).

-import(clause_crypto, [to_integer/1, to_bytes/1, secret_power/3]).

-define(PRIVATE_KEY_BYTES, 32).

-spec generate(term(), term()) -> {binary(), binary() | integer()} | error.
generate(Parameters, undefined) ->
    generate(Parameters, crypto:strong_rand_bytes(?PRIVATE_KEY_BYTES));
generate({user, [Generator, Prime, Version]}, Private) when is_atom(Version) ->
    {secret_power(Generator, Private, Prime), Private};
generate({host, [Verifier, Generator, Prime, Version]}, Private) ->
    Mask = multiplier(Version, Generator, Prime) * to_integer(Verifier),
    case reduce(Mask + to_integer(secret_power(Generator, Private, Prime)), Prime) of
        0 -> error;
        Public -> {to_bytes(Public), to_bytes(Private)}
    end;
generate(_, _) ->
    error(function_clause).

-spec agree(term(), term(), term()) -> binary() | error.
agree(HostPublic, {UserPublic, Private}, {user, [PasswordKey, Prime, Generator, Version | Given]}) ->
    Scrambler = scrambler(Given, Version, UserPublic, HostPublic, Prime),
    Mask = multiplier(Version, Generator, Prime) * to_integer(secret_power(Generator, PasswordKey, Prime)),
    Base = reduce(to_integer(HostPublic) - Mask, Prime),
    Exponent = to_integer(Private) + Scrambler * to_integer(PasswordKey),
    shared_secret(HostPublic, Base, Exponent, Prime);
agree(UserPublic, {HostPublic, Private}, {host, [Verifier, Prime, Version | Given]}) ->
    Scrambler = scrambler(Given, Version, UserPublic, HostPublic, Prime),
    Base = reduce(to_integer(UserPublic) * to_integer(secret_power(Verifier, Scrambler, Prime)), Prime),
    shared_secret(UserPublic, Base, Private, Prime);
agree(_, _, _) ->
    error(function_clause).

shared_secret(Peer, Base, Exponent, Prime) ->
    case reduce(to_integer(Peer), Prime) of
        0 -> error;
        _ -> secret_power(Base, Exponent, Prime)
    end.

%% k
multiplier('3', _, _) -> 1;
multiplier('6', _, _) -> 3;
multiplier('6a', Generator, Prime) -> hash_of([Prime, Generator], Prime);
multiplier(_, _, _) -> error(function_clause).

%% u
scrambler([Given], _, _, _, _) ->
    to_integer(Given);
scrambler([], '3', _, HostPublic, _) ->
    <<First:32, _/binary>> = crypto:hash(sha, to_bytes(HostPublic)),
    First;
scrambler([], Version, UserPublic, HostPublic, Prime) when Version =:= '6'; Version =:= '6a' ->
    hash_of([UserPublic, HostPublic], Prime);
scrambler(_, _, _, _, _) ->
    error(function_clause).

%% Each number is padded to the size of the prime.
hash_of(Numbers, Prime) ->
    Size = byte_size(to_bytes(Prime)),
    to_integer(crypto:hash(sha, [padded(to_bytes(Number), Size) || Number <- Numbers])).

padded(Bytes, Size) -> [<<0:(max(0, Size - byte_size(Bytes)))/unit:8>>, Bytes].

reduce(Number, Prime) ->
    Modulus = to_integer(Prime),
    Modulus > 0 orelse error(badarg),
    (Number rem Modulus + Modulus) rem Modulus.
