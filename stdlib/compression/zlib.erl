%% stdlib/compression/zlib.erl: OTP's module zlib, over the streams of vm/compression/zlib_builtins.cpp.
-module(zlib).

-export([compress/1, uncompress/1, zip/1, unzip/1, gzip/1, gunzip/1]).
-export([open/0, close/1, set_controlling_process/2]).
-export([deflateInit/1, deflateInit/2, deflateInit/6, deflateSetDictionary/2, deflateParams/3, deflate/2, deflate/3,
         deflateReset/1, deflateEnd/1]).
-export([inflateInit/1, inflateInit/2, inflateInit/3, inflateSetDictionary/2, inflateGetDictionary/1, inflate/2,
         inflate/3, safeInflate/2, inflateReset/1, inflateEnd/1]).
%% Gone from later releases, but zip in OTP 25 and 26 needs them.
-export([crc32/1, crc32/2, crc32/3]).
%% Private builtins.
-export([start_deflating/5, start_inflating/3, set_parameters/3, hold_output/2, step/4, running_checksum/1,
         output_limit/0]).

-export_type([zstream/0, zflush/0, zlevel/0, zwindowbits/0, zmemlevel/0, zstrategy/0]).

-type zstream() :: reference().
-type zflush() :: none | sync | full | finish.
-type zlevel() :: none | default | best_speed | best_compression | 0..9.
-type zwindowbits() :: -15..-8 | 8..47.
-type zmemlevel() :: 1..9.
-type zstrategy() :: default | filtered | huffman_only | rle.
-type progress() :: {continue | finished, iolist()} | {need_dictionary, non_neg_integer(), iolist()}.

%% zlib's window bits also select the wrapping.
-define(ZLIB, 15).
-define(RAW, -15).
-define(GZIP, 31).

%%% Whole inputs

-spec compress(iodata()) -> binary().
compress(Data) -> deflate_all(Data, ?ZLIB).

-spec uncompress(iodata()) -> binary().
uncompress(Data) -> inflate_all(Data, ?ZLIB, cut).

-spec zip(iodata()) -> binary().
zip(Data) -> deflate_all(Data, ?RAW).

-spec unzip(iodata()) -> binary().
unzip(Data) -> inflate_all(Data, ?RAW, cut).

-spec gzip(iodata()) -> binary().
gzip(Data) -> deflate_all(Data, ?GZIP).

-spec gunzip(iodata()) -> binary().
gunzip(Data) -> inflate_all(Data, ?GZIP, reset).

deflate_all(Data, WindowBits) ->
    with_stream(fun(Stream) ->
        ok = deflateInit(Stream, default, deflated, WindowBits, 8, default),
        deflate(Stream, Data, finish)
    end).

inflate_all(Data, WindowBits, AfterEnd) ->
    with_stream(fun(Stream) ->
        ok = inflateInit(Stream, WindowBits, AfterEnd),
        Output = inflate(Stream, Data),
        ok = ?MODULE:inflateEnd(Stream),
        Output
    end).

with_stream(Action) ->
    Stream = ?MODULE:open(),
    try
        iolist_to_binary(Action(Stream))
    after
        ?MODULE:close(Stream)
    end.

%%% Streams

-spec deflateInit(zstream()) -> ok.
deflateInit(Stream) -> deflateInit(Stream, default).

-spec deflateInit(zstream(), zlevel()) -> ok.
deflateInit(Stream, Level) -> deflateInit(Stream, Level, deflated, ?ZLIB, 8, default).

-spec deflateInit(zstream(), zlevel(), deflated, zwindowbits(), zmemlevel(), zstrategy()) -> ok.
deflateInit(Stream, Level, Method, WindowBits, MemoryLevel, Strategy) ->
    LevelNumber = level(Level),
    Method =:= deflated orelse error(bad_compression_method),
    ?MODULE:start_deflating(Stream, LevelNumber, window_bits(WindowBits), memory_level(MemoryLevel),
                            strategy(Strategy)).

-spec deflateParams(zstream(), zlevel(), zstrategy()) -> ok.
deflateParams(Stream, Level, Strategy) ->
    {LevelNumber, StrategyNumber} = {level(Level), strategy(Strategy)},
    ok = ?MODULE:hold_output(Stream, deflate(Stream, [], sync)),
    ?MODULE:set_parameters(Stream, LevelNumber, StrategyNumber).

-spec deflate(zstream(), iodata()) -> iolist().
deflate(Stream, Data) -> deflate(Stream, Data, none).

-spec deflate(zstream(), iodata(), zflush()) -> iolist().
deflate(Stream, Data, Flush) ->
    {finished, Output} = run(Stream, deflate, Data, flush(Flush), [], 0),
    Output.

-spec inflateInit(zstream()) -> ok.
inflateInit(Stream) -> inflateInit(Stream, ?ZLIB).

-spec inflateInit(zstream(), zwindowbits()) -> ok.
inflateInit(Stream, WindowBits) -> inflateInit(Stream, WindowBits, cut).

-spec inflateInit(zstream(), zwindowbits(), error | reset | cut) -> ok.
inflateInit(Stream, WindowBits, AfterEnd) ->
    Bits = window_bits(WindowBits),
    lists:member(AfterEnd, [error, reset, cut]) orelse error(bad_eos_behavior),
    ?MODULE:start_inflating(Stream, Bits, AfterEnd).

-spec inflate(zstream(), iodata()) -> iolist().
inflate(Stream, Data) -> inflate(Stream, Data, []).

-spec inflate(zstream(), iodata(), [{exception_on_need_dict, boolean()}]) ->
          iolist() | {need_dictionary, non_neg_integer(), iolist()}.
inflate(Stream, Data, Options) ->
    case {run(Stream, inflate, Data, flush(none), [], 0), lists:keyfind(exception_on_need_dict, 1, Options)} of
        {{finished, Output}, _} ->
            Output;
        {Need, {_, false}} ->
            Need;
        {{need_dictionary, Adler, Output}, _} ->
            ok = ?MODULE:hold_output(Stream, Output),
            error({need_dictionary, Adler})
    end.

-spec safeInflate(zstream(), iodata()) -> progress().
safeInflate(Stream, Data) -> ?MODULE:step(Stream, inflate, Data, flush(none)).

%% Not itself a builtin: erl_lint would then refuse the source of a zlib that declares it removed.
-spec crc32(zstream()) -> non_neg_integer().
crc32(Stream) -> ?MODULE:running_checksum(Stream).

-spec crc32(zstream(), iodata()) -> non_neg_integer().
crc32(Stream, Data) -> crc32(Stream, 0, Data).

-spec crc32(zstream(), non_neg_integer(), iodata()) -> non_neg_integer().
crc32(Stream, Earlier, Data) when is_reference(Stream) -> erlang:crc32(Earlier, Data).

run(Stream, Direction, Data, Flush, Earlier, Size) ->
    Direction =:= inflate andalso Size > 0 andalso Size > ?MODULE:output_limit() andalso error(system_limit),
    case ?MODULE:step(Stream, Direction, Data, Flush) of
        {continue, Output} -> run(Stream, Direction, [], Flush, Output ++ Earlier, Size + iolist_size(Output));
        {finished, Output} -> {finished, lists:reverse(Earlier, Output)};
        {need_dictionary, Adler, Output} -> {need_dictionary, Adler, lists:reverse(Earlier, Output)}
    end.

%%% Arguments, as zlib.h numbers them

flush(none) -> 0;
flush(sync) -> 2;
flush(full) -> 3;
flush(finish) -> 4;
flush(_) -> error(bad_flush_mode).

level(default) -> -1;
level(none) -> 0;
level(best_speed) -> 1;
level(best_compression) -> 9;
level(Level) when is_integer(Level), Level >= 0, Level =< 9 -> Level;
level(_) -> error(bad_compression_level).

strategy(default) -> 0;
strategy(filtered) -> 1;
strategy(huffman_only) -> 2;
strategy(rle) -> 3;
strategy(_) -> error(bad_compression_strategy).

window_bits(Bits) when is_integer(Bits), abs(Bits) >= 8, Bits >= -15, Bits =< 47 -> Bits;
window_bits(_) -> error(bad_windowbits).

memory_level(Level) when is_integer(Level), Level >= 1, Level =< 9 -> Level;
memory_level(_) -> error(bad_memlevel).

%%% Builtins

-spec open() -> zstream().
open() -> erlang:nif_error(undefined).

-spec close(zstream()) -> ok.
close(_Stream) -> erlang:nif_error(undefined).

-spec set_controlling_process(zstream(), pid()) -> ok.
set_controlling_process(_Stream, _Pid) -> erlang:nif_error(undefined).

-spec deflateSetDictionary(zstream(), iodata()) -> non_neg_integer().
deflateSetDictionary(_Stream, _Dictionary) -> erlang:nif_error(undefined).

-spec deflateReset(zstream()) -> ok.
deflateReset(_Stream) -> erlang:nif_error(undefined).

-spec deflateEnd(zstream()) -> ok.
deflateEnd(_Stream) -> erlang:nif_error(undefined).

-spec inflateSetDictionary(zstream(), iodata()) -> ok.
inflateSetDictionary(_Stream, _Dictionary) -> erlang:nif_error(undefined).

-spec inflateGetDictionary(zstream()) -> binary().
inflateGetDictionary(_Stream) -> erlang:nif_error(undefined).

-spec inflateReset(zstream()) -> ok.
inflateReset(_Stream) -> erlang:nif_error(undefined).

-spec inflateEnd(zstream()) -> ok.
inflateEnd(_Stream) -> erlang:nif_error(undefined).

%% Of the plain bytes so far.
-spec running_checksum(zstream()) -> non_neg_integer().
running_checksum(_Stream) -> erlang:nif_error(undefined).

-spec start_deflating(zstream(), -1..9, zwindowbits(), zmemlevel(), 0..3) -> ok.
start_deflating(_Stream, _Level, _WindowBits, _MemoryLevel, _Strategy) -> erlang:nif_error(undefined).

-spec start_inflating(zstream(), zwindowbits(), error | reset | cut) -> ok.
start_inflating(_Stream, _WindowBits, _AfterEnd) -> erlang:nif_error(undefined).

-spec set_parameters(zstream(), -1..9, 0..3) -> ok.
set_parameters(_Stream, _Level, _Strategy) -> erlang:nif_error(undefined).

%% Keeps output that cannot be returned now for the next step.
-spec hold_output(zstream(), iodata()) -> ok.
hold_output(_Stream, _Output) -> erlang:nif_error(undefined).

-spec output_limit() -> pos_integer().
output_limit() -> erlang:nif_error(undefined).

-spec step(zstream(), deflate | inflate, iodata(), 0..4) -> progress().
step(_Stream, _Direction, _MoreInput, _Flush) -> erlang:nif_error(undefined).
