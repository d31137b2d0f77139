%% stdlib/crypto/crypto.erl: OTP's crypto, as far as hashes, MACs, symmetric ciphers, PBKDF2 and random numbers go.
%%
%% Long input goes to libcrypto in pieces, between which the process can be preempted.
-module(crypto).

-export([start/0, stop/0, version/0, info/0, info_lib/0, info_fips/0, enable_fips_mode/1, supports/0, supports/1]).
-export([hash/2, hash_xof/3, hash_init/1, hash_update/2, hash_final/1, hash_final_xof/2, hash_info/1, hash_equals/2]).
-export([mac/3, mac/4, macN/4, macN/5, mac_init/2, mac_init/3, mac_update/2, mac_final/1, mac_finalN/2]).
-export([pbkdf2_hmac/5]).
-export([cipher_info/1, crypto_init/3, crypto_init/4, crypto_update/2, crypto_final/1, crypto_get_data/1]).
-export([crypto_one_time/4, crypto_one_time/5]).
-export([crypto_one_time_aead/4, crypto_one_time_aead/6, crypto_one_time_aead/7, crypto_one_time_aead_init/4]).
-export([strong_rand_bytes/1, strong_rand_range/1, rand_uniform/2, rand_seed/1]).
-export([rand_seed/0, rand_seed_s/0, rand_seed_alg/1, rand_seed_alg_s/1]).
-export([bytes_to_integer/1, exor/2, mod_pow/3]).
-export_type([hash_state/0, mac_state/0, crypto_state/0]).

-opaque hash_state() :: reference().
-opaque mac_state() :: reference().
-opaque crypto_state() :: reference().
-type cipher_options() :: boolean() | [{encrypt, boolean()} | {padding, atom()}].
-type aead_state() :: {aead, fun((iodata(), iodata(), iodata()) -> binary() | error)}.

-define(PIECE_BYTES, 65536).
-define(FAIL(Kind, Text), error({Kind, {"crypto.erl", ?LINE}, Text})).
%% For a builtin that is given the caller's state, and otherwise only what has been checked.
-define(ON_STATE(Call), try Call catch error:badarg -> ?FAIL(badarg, "Bad state") end).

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
    [Hash || {Hash, Name} <- maps:to_list(clause_crypto:digests()), clause_crypto:digest_info(Name) =/= error];
supports(ciphers) ->
    [Cipher || Cipher <- maps:keys(clause_crypto:ciphers()), describe_cipher(Cipher) =/= error];
supports(macs) ->
    [cmac, hmac, poly1305];
supports(Kind) when Kind =:= kems; Kind =:= public_keys; Kind =:= curves; Kind =:= rsa_opts ->
    [].

%%% Hashes

-spec hash(atom(), iodata()) -> binary().
hash(Hash, Data) ->
    case iolist_to_binary(Data) of
        Bytes when byte_size(Bytes) =< ?PIECE_BYTES -> checked(clause_crypto:digest(digest_name(Hash), Bytes));
        Bytes -> hash_final(hash_update(hash_init(Hash), Bytes))
    end.

-spec hash_xof(shake128 | shake256, iodata(), Bits :: non_neg_integer()) -> binary().
hash_xof(Hash, Data, Bits) ->
    Bytes = iolist_to_binary(Data),
    hash_final_xof(hash_update(hash_init(Hash), Bytes), Bits).

-spec hash_init(atom()) -> hash_state().
hash_init(Hash) -> checked(clause_crypto:digest_start(digest_name(Hash))).

-spec hash_update(hash_state(), iodata()) -> hash_state().
hash_update(State, Data) ->
    Add = fun(Piece, Acc) -> checked(?ON_STATE(clause_crypto:digest_add(Acc, Piece))) end,
    lists:foldl(Add, State, pieces(iolist_to_binary(Data))).

-spec hash_final(hash_state()) -> binary().
hash_final(State) -> checked(?ON_STATE(clause_crypto:digest_finish(State))).

-spec hash_final_xof(hash_state(), Bits :: non_neg_integer()) -> binary().
hash_final_xof(State, Bits) when is_integer(Bits), Bits >= 0 ->
    checked(?ON_STATE(clause_crypto:digest_extend(State, Bits div 8)));
hash_final_xof(_, _) ->
    ?FAIL(badarg, "Bad length").

-spec hash_info(atom()) -> #{type | size | block_size := integer()}.
hash_info(Hash) ->
    case clause_crypto:digest_info(maps:get(Hash, clause_crypto:digests(), unknown)) of
        {Type, Size, BlockSize} -> #{type => Type, size => Size, block_size => BlockSize};
        error -> error(badarg, [Hash])
    end.

-spec hash_equals(binary(), binary()) -> boolean().
hash_equals(Left, Right) -> clause_crypto:equal_in_constant_time(Left, Right).

digest_name(Hash) ->
    case clause_crypto:digests() of
        #{Hash := Name} -> Name;
        #{} -> ?FAIL(badarg, "Bad digest type")
    end.

pieces(<<Piece:?PIECE_BYTES/binary, Rest/binary>>) when Rest =/= <<>> -> [Piece | pieces(Rest)];
pieces(Last) -> [Last].

%% Where OTP fails with a plain `badarg` instead, iolist_to_binary/1 is used.
bytes(Data) ->
    try iolist_to_binary(Data) catch error:badarg -> ?FAIL(badarg, "Not iodata") end.

checked(error) -> ?FAIL(error, "The operation failed");
checked({error, eagain}) -> error(system_limit);
checked(Result) -> Result.

%%% MACs and derived keys

-spec mac(poly1305, iodata(), iodata()) -> binary().
mac(poly1305, Key, Data) -> mac(poly1305, undefined, Key, Data).

-spec mac(hmac | cmac | poly1305, atom(), iodata(), iodata()) -> binary().
mac(Type, Algorithm, Key, Data) -> mac_final(mac_update(mac_init(Type, Algorithm, Key), Data)).

-spec macN(poly1305, iodata(), iodata(), pos_integer()) -> binary().
macN(Type, Key, Data, Length) -> macN(Type, undefined, Key, Data, Length).

-spec macN(hmac | cmac | poly1305, atom(), iodata(), iodata(), pos_integer()) -> binary().
macN(Type, Algorithm, Key, Data, Length) -> binary_part(mac(Type, Algorithm, Key, Data), 0, Length).

-spec mac_init(poly1305, iodata()) -> mac_state().
mac_init(poly1305, Key) -> mac_init(poly1305, undefined, bytes(Key)).

-spec mac_init(hmac | cmac | poly1305, atom(), iodata()) -> mac_state().
mac_init(Type, Algorithm, KeyData) ->
    Key = iolist_to_binary(KeyData),
    State =
        case Type of
            hmac -> clause_crypto:mac_start('HMAC', digest, digest_name(Algorithm), Key);
            cmac -> clause_crypto:mac_start('CMAC', cipher, clause_crypto:cipher_for_key(Algorithm, Key), Key);
            poly1305 -> clause_crypto:mac_start('POLY1305', cipher, undefined, Key);
            _ -> ?FAIL(badarg, "Unknown mac algorithm")
        end,
    State =:= error andalso ?FAIL(badarg, "Bad algorithm or key size"),
    State.

-spec mac_update(mac_state(), iodata()) -> mac_state().
mac_update(State, Data) ->
    lists:foreach(fun(Piece) -> checked(?ON_STATE(clause_crypto:mac_add(State, Piece))) end, pieces(bytes(Data))),
    State.

-spec mac_final(mac_state()) -> binary().
mac_final(State) -> checked(?ON_STATE(clause_crypto:mac_finish(State))).

-spec mac_finalN(mac_state(), pos_integer()) -> binary().
mac_finalN(State, Length) -> binary_part(mac_final(State), 0, Length).

-spec pbkdf2_hmac(atom(), binary(), binary(), pos_integer(), pos_integer()) -> binary().
pbkdf2_hmac(Hash, Password, Salt, Iterations, Length) ->
    is_binary(Password) andalso is_binary(Salt) orelse ?FAIL(badarg, "Not binary"),
    is_integer(Iterations) andalso is_integer(Length) orelse ?FAIL(badarg, "Not integer"),
    Iterations > 0 andalso Length > 0 orelse ?FAIL(badarg, "Must be > 0"),
    checked(clause_crypto:derive_key(digest_name(Hash), Password, Salt, Iterations, Length)).

%%% Ciphers

-spec cipher_info(atom()) -> map().
cipher_info(Cipher) ->
    case describe_cipher(Cipher) of
        error -> error(badarg, [Cipher]);
        Information -> Information
    end.

describe_cipher(Cipher) -> clause_crypto:cipher_info(clause_crypto:cipher_for_key(Cipher, <<>>)).

-spec crypto_init(atom(), iodata(), cipher_options()) -> crypto_state().
crypto_init(Cipher, Key, Options) -> crypto_init(Cipher, Key, <<>>, Options).

-spec crypto_init(atom(), iodata(), iodata(), cipher_options()) -> crypto_state().
crypto_init(Cipher, KeyData, Iv, Options) ->
    Key = bytes(KeyData),
    {Encrypt, Padding} = cipher_options(Options, true, undefined),
    Name = clause_crypto:cipher_for_key(Cipher, Key),
    explained(clause_crypto:cipher_start(Name, Key, bytes(Iv), Encrypt, Padding)).

cipher_options(Encrypt, _, Padding) when is_boolean(Encrypt) ->
    {Encrypt, Padding};
cipher_options([], Encrypt, Padding) ->
    {Encrypt, Padding};
cipher_options([{encrypt, Encrypt} | Rest], _, Padding) when is_boolean(Encrypt) ->
    refuse_another(encrypt, Rest),
    cipher_options(Rest, Encrypt, Padding);
cipher_options([{padding, Padding} | Rest], Encrypt, _) ->
    lists:member(Padding, [undefined, none, zero, random, pkcs_padding]) orelse ?FAIL(badarg, "Bad padding option"),
    refuse_another(padding, Rest),
    cipher_options(Rest, Encrypt, Padding);
cipher_options(_, _, _) ->
    ?FAIL(badarg, "Bad option").

refuse_another(Name, Options) ->
    lists:keymember(Name, 1, Options) andalso ?FAIL(badarg, "An option is given twice").

explained(unknown_cipher) -> ?FAIL(badarg, "Unknown cipher");
explained(needs_tag) -> ?FAIL(badarg, "Missing arguments for this cipher");
explained(has_no_tag) -> ?FAIL(badarg, "Not an AEAD cipher");
explained(bad_key_size) -> ?FAIL(badarg, "Bad key size");
explained(bad_iv_size) -> ?FAIL(badarg, "Bad iv size");
explained(bad_tag_size) -> ?FAIL(badarg, "Bad tag length");
explained(too_large) -> ?FAIL(badarg, "Input is too long");
explained(Result) -> checked(Result).

-spec crypto_update(crypto_state(), iodata()) -> binary().
crypto_update(State, Data) ->
    iolist_to_binary([checked(?ON_STATE(clause_crypto:cipher_add(State, Piece))) || Piece <- pieces(bytes(Data))]).

-spec crypto_final(crypto_state()) -> binary().
crypto_final(State) ->
    case ?ON_STATE(clause_crypto:cipher_finish(State)) of
        error -> ?FAIL(error, "Can't finalize");
        Last -> Last
    end.

-spec crypto_get_data(crypto_state()) -> map().
crypto_get_data(State) -> ?ON_STATE(clause_crypto:cipher_progress(State)).

-spec crypto_one_time(atom(), iodata(), iodata(), cipher_options()) -> binary().
crypto_one_time(Cipher, Key, Data, Options) -> crypto_one_time(Cipher, Key, <<>>, Data, Options).

-spec crypto_one_time(atom(), iodata(), iodata(), iodata(), cipher_options()) -> binary().
crypto_one_time(Cipher, Key, Iv, Data, Options) ->
    State = crypto_init(Cipher, Key, Iv, Options),
    Body = crypto_update(State, Data),
    case crypto_final(State) of
        <<>> -> Body;
        Last -> iolist_to_binary([Body, Last])
    end.

-spec crypto_one_time_aead(atom(), iodata(), iodata(), iodata(), iodata(), true) -> {binary(), binary()}.
crypto_one_time_aead(Cipher, Key, Iv, Text, Extra, true) ->
    TagSize =
        case describe_cipher(Cipher) of
            #{mode := ccm_mode} -> 12;
            _ -> 16
        end,
    crypto_one_time_aead(Cipher, Key, Iv, Text, Extra, TagSize, true).

-spec crypto_one_time_aead(atom(), iodata(), iodata(), iodata(), iodata(), pos_integer() | iodata(), boolean()) ->
    {binary(), binary()} | binary() | error.
crypto_one_time_aead(Cipher, KeyData, IvData, TextData, ExtraData, Tag, Encrypt) when is_boolean(Encrypt) ->
    [Key, Iv, Text, Extra] = [bytes(Data) || Data <- [KeyData, IvData, TextData, ExtraData]],
    Name = clause_crypto:cipher_for_key(Cipher, Key),
    case Encrypt of
        true ->
            is_integer(Tag) andalso Tag >= 0 andalso Tag < 1 bsl 32 orelse explained(bad_tag_size),
            explained(clause_crypto:seal(Name, Key, Iv, Text, Extra, Tag));
        false ->
            case clause_crypto:unseal(Name, Key, Iv, Text, Extra, bytes(Tag)) of
                error -> error;
                Result -> explained(Result)
            end
    end;
crypto_one_time_aead(_, _, _, _, _, _, _) ->
    ?FAIL(badarg, "Not a boolean").

%% The state is a closure, so that printing it does not show the key. The tag follows the sealed text.
-spec crypto_one_time_aead_init(atom(), iodata(), pos_integer(), boolean()) -> aead_state().
crypto_one_time_aead_init(Cipher, KeyData, TagSize, Encrypt) when is_integer(TagSize) ->
    Key = iolist_to_binary(KeyData),
    is_boolean(Encrypt) orelse ?FAIL(badarg, "Not a boolean"),
    %% Sealing nothing refuses a wrong cipher, key or size now, rather than at the first use.
    _ = crypto_one_time_aead(Cipher, Key, <<0:96>>, <<>>, <<>>, TagSize, true),
    {aead, aead_transform(Cipher, Key, TagSize, Encrypt)}.

aead_transform(Cipher, Key, TagSize, true) ->
    fun(Iv, Text, Extra) ->
        iolist_to_binary(tuple_to_list(crypto_one_time_aead(Cipher, Key, Iv, Text, Extra, TagSize, true)))
    end;
aead_transform(Cipher, Key, TagSize, false) ->
    fun(Iv, Data, Extra) ->
        [Bytes, _, _] = [bytes(Part) || Part <- [Data, Iv, Extra]],
        byte_size(Bytes) >= TagSize orelse ?FAIL(error, "The input is shorter than a tag"),
        {Sealed, Tag} = split_binary(Bytes, byte_size(Bytes) - TagSize),
        crypto_one_time_aead(Cipher, Key, Iv, Sealed, Extra, Tag, false)
    end.

-spec crypto_one_time_aead(aead_state(), iodata(), iodata(), iodata()) -> binary() | error.
crypto_one_time_aead({aead, Transform}, Iv, Text, Extra) -> Transform(Iv, Text, Extra).

%%% Random numbers

-spec strong_rand_bytes(non_neg_integer()) -> binary().
strong_rand_bytes(Count) -> clause_crypto:random_bytes(Count).

%% From zero to below the limit. A draw past it is thrown away, so that all values are equally likely.
-spec strong_rand_range(pos_integer()) -> non_neg_integer(); (binary()) -> binary().
strong_rand_range(Limit) when is_binary(Limit) ->
    magnitude(strong_rand_range(bytes_to_integer(Limit)));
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
rand_seed(Seed) when is_binary(Seed) -> clause_crypto:add_seed(Seed).

-spec rand_seed() -> rand:state().
rand_seed() -> rand_seed_alg(crypto).

-spec rand_seed_s() -> rand:state().
rand_seed_s() -> rand_seed_alg_s(crypto).

-spec rand_seed_alg(crypto | crypto_cache) -> rand:state().
rand_seed_alg(Algorithm) -> rand:seed(rand_seed_alg_s(Algorithm)).

%% A generator for module rand. Its state is the bytes that have been fetched and not yet used.
-spec rand_seed_alg_s(crypto | crypto_cache) -> rand:state().
rand_seed_alg_s(crypto) -> generator(crypto, 7);
rand_seed_alg_s(crypto_cache) -> generator(crypto_cache, 7 * 146).

generator(Type, BatchBytes) ->
    Next = fun
        Next(<<Value:56, Rest/binary>>) -> {Value, Rest};
        Next(<<>>) -> Next(strong_rand_bytes(BatchBytes))
    end,
    {#{type => Type, bits => 56, next => Next}, <<>>}.

%%% Numbers and bytes

-spec bytes_to_integer(binary()) -> non_neg_integer().
bytes_to_integer(Bytes) when is_binary(Bytes) -> binary:decode_unsigned(Bytes).

-spec exor(iodata(), iodata()) -> binary().
exor(Left, Right) -> clause_crypto:exclusive_or(iolist_to_binary(Left), iolist_to_binary(Right)).

-spec mod_pow(binary() | integer(), binary() | integer(), binary() | integer()) -> binary() | error.
mod_pow(Base, Exponent, Modulus) ->
    case clause_crypto:modular_power(magnitude(Base), magnitude(Exponent), magnitude(Modulus)) of
        error ->
            bytes_to_integer(magnitude(Modulus)) > 0 orelse error(badarg, [Base, Exponent, Modulus]),
            error;
        Result ->
            checked(Result)
    end.

magnitude(0) -> <<>>;
magnitude(Integer) when is_integer(Integer) -> binary:encode_unsigned(Integer);
magnitude(Bytes) when is_binary(Bytes) -> Bytes;
magnitude(Other) -> error(badarg, [Other]).
