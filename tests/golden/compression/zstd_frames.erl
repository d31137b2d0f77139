%% zstd: whole inputs, streams, parameters, dictionaries, frame headers, files and misuse.
%% otp: 29
%% no-gc-stress: it builds lists of 60,000 elements, and each collection scans the whole stack
-module(zstd_frames).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    Text = iolist_to_binary([[integer_to_list(N * N), $\s] || N <- lists:seq(1, 60000)]),
    show("round trips", [plain(zstd:compress(Data, Parameters), #{}) =:= iolist_to_binary(Data)
                         || Data <- [[], ["a", <<"b">>], Text],
                            Parameters <- [#{}, #{compressionLevel => -3, checksumFlag => true, strategy => lazy}]]),
    show("two frames", plain([zstd:compress("ab"), zstd:compress("cd")], #{})),
    {ok, Header} = zstd:get_frame_header(zstd:compress("abc", #{checksumFlag => true})),
    show("header", lists:sort(maps:to_list(Header))),
    show("no header", zstd:get_frame_header(<<"not a frame at all">>)),

    {ok, Out} = zstd:context(compress, #{compressionLevel => 5, strategy => greedy}),
    {ok, In} = zstd:context(decompress),
    show("parameters", [zstd:get_parameter(Out, Key) || Key <- [compressionLevel, strategy, checksumFlag]]),
    Start = [feed(Out, <<"start">>), element(2, zstd:flush(Out))],
    show("flushed", iolist_to_binary(feed(In, iolist_to_binary(Start)))),
    Middle = feed(Out, Text),
    {done, End} = zstd:finish(Out, "end"),
    {done, Rest} = zstd:finish(In, [Middle, End]),
    show("streamed", iolist_to_binary(Rest) =:= <<Text/binary, "end">>),

    Words = <<"a dictionary of likely words">>,
    {ok, ForOut} = zstd:dict(compress, Words),
    {ok, ForIn} = zstd:dict(decompress, Words),
    show("dictionaries", [plain(zstd:compress(Words, #{dictionary => One}), #{dictionary => Other})
                          || {One, Other} <- [{Words, ForIn}, {ForOut, Words}]]),
    show("dictionary id", zstd:get_dict_id(ForOut)),

    ok = file:write_file("a.zst", Text, [{zstd, #{}}]),
    {ok, File} = file:open("a.zst", [read, binary, {zstd, #{}}]),
    show("file", file:read(File, 1000000) =:= {ok, Text}),

    [show("misuse", attempt(Fun)) || Fun <- [
        fun() -> zstd:decompress(<<"not a frame">>) end, fun() -> zstd:set_parameter(Out, colour, 1) end,
        fun() -> zstd:set_parameter(Out, windowLog, 100) end, fun() -> zstd:set_parameter(Out, checksumFlag, 1) end,
        fun() -> zstd:close(Out), zstd:stream(Out, <<"a">>) end]].

plain(Packed, Parameters) ->
    iolist_to_binary(zstd:decompress(Packed, Parameters)).

feed(Context, Data) ->
    case zstd:stream(Context, Data) of
        {continue, Rest, Output} -> [Output | feed(Context, Rest)];
        {continue, Output} -> [Output]
    end.
