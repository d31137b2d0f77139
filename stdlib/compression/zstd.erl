%% stdlib/compression/zstd.erl: OTP's module zstd, over the builtins of vm/compression/zstd_builtins.cpp.
-module(zstd).

-export([compress/1, compress/2, decompress/1, decompress/2]).
-export([context/1, context/2, stream/2, flush/1, finish/2, reset/1, close/1, set_parameter/3, get_parameter/2]).
-export([dict/2, dict/3, get_dict_id/1, get_frame_header/1]).
%% Private builtins.
-export([new_codec/1, close_codec/1, reset_codec/1, set_number/3, get_number/2, pledge_size/2, load_dictionary/2,
         use_dictionary/2, new_dictionary/2, dictionary_id/1, frame_header/1, step/3, output_limit/0]).

-export_type([context/0, dict/0, compress_parameters/0, decompress_parameters/0]).

-type mode() :: compress | decompress.
-type context() :: {mode(), reference()}.
-type dict() :: {cdict | ddict, reference()}.
-type compress_parameters() :: #{atom() => term()}.
-type decompress_parameters() :: #{atom() => term()}.

%% As zstd.h numbers them.
-define(CONTINUE, 0).
-define(FLUSH, 1).
-define(END, 2).
-define(STRATEGIES, [{default, 0}, {fast, 1}, {dfast, 2}, {greedy, 3}, {lazy, 4}, {lazy2, 5}, {btlazy2, 6}, {btopt, 7},
                     {btultra, 8}, {btultra2, 9}]).
-define(IS_MODE(Mode), (Mode =:= compress orelse Mode =:= decompress)).
-define(FLAG, [{false, 0}, {true, 1}]).
-define(SWITCH, [{false, 0}, {true, 1}, {false, 2}]).

%%% Whole inputs

-spec compress(iodata()) -> iodata().
compress(Data) -> compress(Data, #{}).

-spec compress(iodata(), compress_parameters() | context()) -> iodata().
compress(Data, Parameters) when is_map(Parameters) ->
    with_context(compress, Parameters, fun(Context) -> compress(Data, Context) end);
compress(Data, {compress, Codec}) ->
    ok = ?MODULE:pledge_size(Codec, iolist_size(Data)),
    run(Codec, iolist_to_binary(Data), ?END).

-spec decompress(iodata()) -> iodata().
decompress(Data) -> decompress(Data, #{}).

-spec decompress(iodata(), decompress_parameters() | context()) -> iodata().
decompress(Data, Parameters) when is_map(Parameters) ->
    with_context(decompress, Parameters, fun(Context) -> decompress(Data, Context) end);
decompress(Data, {decompress, Codec}) ->
    expand(Codec, iolist_to_binary(Data), 0).

expand(Codec, Input, Size) ->
    Size > 0 andalso Size > ?MODULE:output_limit() andalso error(system_limit),
    case ?MODULE:step(Codec, Input, ?END) of
        {continue, Rest, Output} -> [Output | expand(Codec, Rest, Size + byte_size(Output))];
        {done, _, Output} -> [Output]
    end.

with_context(Mode, Parameters, Action) ->
    {ok, Context} = context(Mode, Parameters),
    try
        Action(Context)
    after
        close(Context)
    end.

run(Codec, Input, Directive) ->
    case ?MODULE:step(Codec, Input, Directive) of
        {continue, Rest, Output} -> [Output | run(Codec, Rest, Directive)];
        {done, _, Output} -> [Output]
    end.

%%% Contexts

-spec context(mode()) -> {ok, context()}.
context(Mode) -> context(Mode, #{}).

-spec context(mode(), compress_parameters() | decompress_parameters()) -> {ok, context()}.
context(Mode, Parameters) when ?IS_MODE(Mode) ->
    Context = {Mode, ?MODULE:new_codec(Mode =:= compress)},
    maps:foreach(fun(Key, Value) -> ok = set_parameter(Context, Key, Value) end, Parameters),
    {ok, Context}.

-spec stream(context(), iodata()) -> {continue, iodata(), binary()} | {continue, binary()}.
stream({Mode, Codec}, Data) when ?IS_MODE(Mode) ->
    case ?MODULE:step(Codec, iolist_to_binary(Data), ?CONTINUE) of
        {continue, Rest, Output} when is_list(Data) -> {continue, [Rest], Output};
        {continue, Rest, Output} -> {continue, Rest, Output};
        {done, _, Output} -> {continue, Output}
    end.

-spec flush(context()) -> {continue, binary()}.
flush({compress, Codec}) -> {continue, iolist_to_binary(run(Codec, <<>>, ?FLUSH))};
flush({decompress, _} = Context) -> error({badarg, {invalid_context, Context}}).

-spec finish(context(), iodata()) -> {done, [binary()]}.
finish({Mode, Codec} = Context, Data) when ?IS_MODE(Mode) ->
    Output = run(Codec, iolist_to_binary(Data), ?END),
    ok = reset(Context),
    {done, Output}.

-spec reset(context()) -> ok.
reset({Mode, Codec}) when ?IS_MODE(Mode) -> ?MODULE:reset_codec(Codec).

-spec close(context()) -> ok.
close({Mode, Codec}) when ?IS_MODE(Mode) -> ?MODULE:close_codec(Codec).

-spec set_parameter(context(), term(), term()) -> ok.
set_parameter({Mode, Codec}, dictionary, {_, Dictionary}) when ?IS_MODE(Mode) ->
    ?MODULE:use_dictionary(Codec, Dictionary);
set_parameter({Mode, Codec}, dictionary, Bytes) when ?IS_MODE(Mode) ->
    ?MODULE:load_dictionary(Codec, iolist_to_binary(Bytes));
set_parameter({compress, Codec}, pledgedSrcSize, Size) ->
    ?MODULE:pledge_size(Codec, Size);
set_parameter({Mode, Codec}, Key, Value) when ?IS_MODE(Mode) ->
    Mode =:= compress orelse is_integer(Value) orelse error(badarg),
    _ = ?MODULE:get_number(Codec, Key),  % refuses an unknown key
    Names = value_names(Key),
    case lists:keyfind(Value, 1, Names) of
        {_, Code} -> ?MODULE:set_number(Codec, Key, Code);
        false when Names =:= [], is_integer(Value) -> ?MODULE:set_number(Codec, Key, Value);
        false -> error({badarg, {invalid_value, Value}})
    end;
set_parameter(Context, _, _) ->
    error({badarg, {invalid_context, Context}}).

-spec get_parameter(context(), term()) -> term().
get_parameter({Mode, Codec}, Key) when ?IS_MODE(Mode) ->
    Code = ?MODULE:get_number(Codec, Key),
    case lists:keyfind(Code, 2, value_names(Key)) of
        {Name, _} -> Name;
        false -> Code
    end;
get_parameter(Context, _) ->
    error({badarg, {invalid_context, Context}}).

%% Empty for a parameter whose value is an integer.
value_names(strategy) -> ?STRATEGIES;
value_names(enableLongDistanceMatching) -> ?SWITCH;
value_names(Key) when Key =:= contentSizeFlag; Key =:= checksumFlag; Key =:= dictIDFlag -> ?FLAG;
value_names(_) -> [].

%%% Dictionaries and frames

-spec dict(mode(), binary()) -> {ok, dict()}.
dict(Mode, Bytes) -> dict(Mode, Bytes, #{}).

-spec dict(mode(), binary(), #{compressionLevel => integer()}) -> {ok, dict()}.
dict(compress, Bytes, #{} = Options) ->
    {ok, {cdict, ?MODULE:new_dictionary(Bytes, maps:get(compressionLevel, Options, 0))}};
dict(decompress, Bytes, #{}) ->
    {ok, {ddict, ?MODULE:new_dictionary(Bytes, none)}}.

-spec get_dict_id(dict() | iodata()) -> non_neg_integer().
get_dict_id({Kind, Dictionary}) when Kind =:= cdict; Kind =:= ddict -> ?MODULE:dictionary_id(Dictionary);
get_dict_id(Bytes) -> ?MODULE:dictionary_id(iolist_to_binary(Bytes)).

-spec get_frame_header(iodata()) -> {ok, #{atom() => term()}} | {error, binary()}.
get_frame_header(Frame) ->
    case ?MODULE:frame_header(iolist_to_binary(Frame)) of
        {Type, HeaderSize, ContentSize, WindowSize, BlockSize, DictionaryId, HasChecksum} ->
            {ok, #{frameType => Type, headerSize => HeaderSize, frameContentSize => ContentSize,
                   windowSize => WindowSize, blockSizeMax => BlockSize, dictID => DictionaryId,
                   checksumFlag => HasChecksum}};
        Error ->
            Error
    end.

%%% Builtins

-spec new_codec(Compresses :: boolean()) -> reference().
new_codec(_Compresses) -> erlang:nif_error(undefined).

-spec close_codec(reference()) -> ok.
close_codec(_Codec) -> erlang:nif_error(undefined).

-spec reset_codec(reference()) -> ok.
reset_codec(_Codec) -> erlang:nif_error(undefined).

-spec set_number(reference(), term(), integer()) -> ok.
set_number(_Codec, _Parameter, _Value) -> erlang:nif_error(undefined).

-spec get_number(reference(), term()) -> integer().
get_number(_Codec, _Parameter) -> erlang:nif_error(undefined).

-spec pledge_size(reference(), non_neg_integer()) -> ok.
pledge_size(_Codec, _Size) -> erlang:nif_error(undefined).

-spec load_dictionary(reference(), binary()) -> ok.
load_dictionary(_Codec, _Bytes) -> erlang:nif_error(undefined).

-spec use_dictionary(reference(), reference()) -> ok.
use_dictionary(_Codec, _Dictionary) -> erlang:nif_error(undefined).

-spec new_dictionary(binary(), Level :: integer() | none) -> reference().
new_dictionary(_Bytes, _Level) -> erlang:nif_error(undefined).

-spec dictionary_id(reference() | binary()) -> non_neg_integer().
dictionary_id(_Subject) -> erlang:nif_error(undefined).

-spec frame_header(binary()) -> {atom(), Size, Size, Size, Size, Size, boolean()} | {error, binary()}
              when Size :: non_neg_integer().
frame_header(_Frame) -> erlang:nif_error(undefined).

-spec output_limit() -> pos_integer().
output_limit() -> erlang:nif_error(undefined).

-spec step(reference(), binary(), ?CONTINUE..?END) -> {continue | done, Rest :: binary(), Output :: binary()}.
step(_Codec, _Input, _Directive) -> erlang:nif_error(undefined).
