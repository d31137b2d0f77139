%% stdlib/crypto/clause_crypto_rand.erl: crypto's generators for module rand.
%%
%% `crypto` and `crypto_cache` give strong random numbers. `crypto_aes` and `crypto_prng1` repeat a sequence, which for
%% a given seed is OTP's.
-module(clause_crypto_rand).

-export([new/1, new/2]).
-export([strong_next/1, strong_bytes/2, cached_next/1, stream_next/1, stream_jump/1, buffered_bytes/2]).
-export([counter_next/1, counter_jump/1]).

-define(STRONG_BITS, 56).
-define(REPEATABLE_BITS, 58).
-define(DEFAULT_CACHE_BYTES, 1024).
-define(BLOCK_BYTES, 16).

%% Bytes that are made in batches: those left of the last batch, the size of one, and where the next comes from.
-type buffer() :: {binary(), pos_integer(), strong | {Key :: binary(), Iv :: binary()} | crypto:crypto_state()}.

%% AES encrypts the steps of rand's Xoroshiro928, whose period and jumps it thus has.
-record(counter, {
    key :: binary(),
    prefix :: non_neg_integer(),
    batch_size :: pos_integer(),
    batch_start :: term(),
    batch_end :: term(),
    made = 0 :: non_neg_integer()
}).
-type counter() :: {[non_neg_integer()], #counter{}}.

%% Also takes a state, exported or not.
-spec new(term()) -> {map(), term()}.
new(crypto) -> {handler(crypto), no_seed};
new(crypto_cache) -> {handler(crypto_cache), {<<>>, cache_bytes(), strong}};
new({#{type := Type}, _} = State) when Type =:= crypto; Type =:= crypto_cache -> State;
new({#{type := Type}, _} = State) when Type =:= crypto_aes; Type =:= crypto_prng1 -> State;
new({crypto_prng1, {_, _, Cipher}}) when is_reference(Cipher) -> error(not_implemented);
new({Type, State}) -> {handler(Type), State};
new(_) -> error(function_clause).

-spec new(term(), term()) -> {map(), term()}.
new(crypto_prng1, Seed) ->
    <<Key:32/binary, Iv/binary>> = crypto:hash(sha384, Seed),
    {handler(crypto_prng1), {<<>>, cache_bytes(), {Key, Iv}}};
new(crypto_aes, Seed) ->
    Key = crypto:hash(sha256, Seed),
    <<Filler:64, _:6, Prefix:12, Third:58, Second:58, First:58>> = crypto:hash(sha256, [Seed, "Xoroshiro928"]),
    Start = rand:exro928_seed([First, Second, Third | rand:seed58(13, Filler)]),
    BatchSize = cache_bytes() div ?BLOCK_BYTES + 1,
    Counter = #counter{key = Key, prefix = Prefix, batch_size = BatchSize, batch_start = Start, batch_end = Start},
    {handler(crypto_aes), {[], Counter}};
new(_, _) ->
    error(function_clause).

handler(crypto) ->
    #{type => crypto, bits => ?STRONG_BITS, next => fun ?MODULE:strong_next/1, bytes => fun ?MODULE:strong_bytes/2};
handler(crypto_cache) ->
    #{type => crypto_cache, bits => ?STRONG_BITS, next => fun ?MODULE:cached_next/1,
      bytes => fun ?MODULE:buffered_bytes/2};
handler(crypto_prng1) ->
    #{type => crypto_prng1, bits => ?REPEATABLE_BITS, next => fun ?MODULE:stream_next/1,
      bytes => fun ?MODULE:buffered_bytes/2, jump => fun ?MODULE:stream_jump/1};
handler(crypto_aes) ->
    #{type => crypto_aes, bits => ?REPEATABLE_BITS, next => fun ?MODULE:counter_next/1,
      jump => fun ?MODULE:counter_jump/1};
handler(_) ->
    error(function_clause).

cache_bytes() ->
    case application:get_env(crypto, rand_cache_size) of
        {ok, Size} when is_integer(Size), Size >= 0 -> max(Size, ?BLOCK_BYTES);
        _ -> ?DEFAULT_CACHE_BYTES
    end.

%%% crypto

-spec strong_next(State) -> {non_neg_integer(), State}.
strong_next(State) ->
    <<Value:?STRONG_BITS>> = crypto:strong_rand_bytes(?STRONG_BITS div 8),
    {Value, State}.

-spec strong_bytes(non_neg_integer(), State) -> {binary(), State}.
strong_bytes(Count, State) -> {crypto:strong_rand_bytes(Count), State}.

%%% crypto_cache and crypto_prng1

-spec cached_next(buffer()) -> {non_neg_integer(), buffer()}.
cached_next({<<Value:?STRONG_BITS, Rest/binary>>, Size, Source}) -> {Value, {Rest, Size, Source}};
cached_next(Buffer) -> cached_next(refilled(Buffer, 0)).

-spec stream_next(buffer()) -> {non_neg_integer(), buffer()}.
stream_next({<<_:6, Value:?REPEATABLE_BITS, Rest/binary>>, Size, Source}) -> {Value, {Rest, Size, Source}};
stream_next(Buffer) -> stream_next(refilled(Buffer, 0)).

-spec buffered_bytes(non_neg_integer(), {Handler, buffer()}) -> {binary(), {Handler, buffer()}}.
buffered_bytes(Count, {Handler, {Left, Size, Source}}) when Count =< byte_size(Left) ->
    {Bytes, Rest} = split_binary(Left, Count),
    {Bytes, {Handler, {Rest, Size, Source}}};
buffered_bytes(Count, {Handler, Buffer}) ->
    buffered_bytes(Count, {Handler, refilled(Buffer, Count)}).

refilled({Left, Size, {Key, Iv}}, Wanted) ->
    refilled({Left, Size, crypto:crypto_init(aes_256_ctr, Key, Iv, true)}, Wanted);
refilled({Left, Size, Source}, Wanted) ->
    {iolist_to_binary([Left, fresh_bytes(Source, max(Size, Wanted - byte_size(Left)))]), Size, Source}.

fresh_bytes(strong, Count) -> crypto:strong_rand_bytes(Count);
fresh_bytes(Cipher, Count) -> crypto:crypto_update(Cipher, <<0:Count/unit:8>>).

%% Only a stream that has not begun can jump.
-spec stream_jump({Handler, buffer()}) -> {Handler, buffer()}.
stream_jump({Handler, {<<>>, Size, {Key, <<Iv:128/little>>}}}) ->
    {Handler, {<<>>, Size, {Key, <<(Iv + 1):128/little>>}}};
stream_jump(_) ->
    error(not_implemented).

%%% crypto_aes

-spec counter_next(counter()) -> {non_neg_integer(), counter()}.
counter_next({[Value | Values], Counter}) ->
    {Value, {Values, Counter}};
counter_next({[], #counter{key = Key, prefix = Prefix, batch_size = Size, batch_end = Start} = Counter}) ->
    {Blocks, End} = steps(Size, Start, Prefix, <<>>),
    Values = [Value || <<_:70, Value:?REPEATABLE_BITS>> <= crypto:crypto_one_time(aes_256_ecb, Key, Blocks, true)],
    counter_next({Values, Counter#counter{batch_start = Start, batch_end = End, made = Size}}).

-spec counter_jump({Handler, counter()}) -> {Handler, counter()}.
counter_jump({Handler, {Unread, #counter{batch_start = Start, made = Made} = Counter}}) ->
    {_, Position} = steps(Made - length(Unread), Start, 0, <<>>),
    Far = rand:exro928_jump_2pow512(Position),
    {Handler, {[], Counter#counter{batch_start = Far, batch_end = Far, made = 0}}}.

%% Gives a block for each step, and the position after them.
steps(0, Position, _, Blocks) ->
    {Blocks, Position};
steps(Count, Position, Prefix, Blocks) ->
    {{Low, High}, Next} = rand:exro928_next(Position),
    steps(Count - 1, Next, Prefix, <<Blocks/binary, Prefix:12, High:58, Low:58>>).
