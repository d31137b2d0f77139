%% zlib: whole inputs, streams, dictionaries, what follows the end of a stream, and misuse.
-module(zlib_streams).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    Text = iolist_to_binary([[integer_to_list(N * N), $\s] || N <- lists:seq(1, 30000)]),
    show("round trips", [zlib:Out(zlib:In(Data)) =:= iolist_to_binary(Data)
                         || {In, Out} <- [{compress, uncompress}, {zip, unzip}, {gzip, gunzip}],
                            Data <- [[], ["a", <<"b">>], Text]]),
    show("known bytes", zlib:uncompress(<<120, 156, 75, 76, 74, 6, 0, 2, 77, 1, 39>>)),
    show("two members", zlib:gunzip([zlib:gzip("ab"), zlib:gzip("cd")])),
    show("bad data", [attempt(Fun) || Fun <- [fun() -> zlib:uncompress("not compressed") end,
                                               fun() -> zlib:gunzip(binary:part(zlib:gzip(Text), 0, 999)) end,
                                               fun() -> zlib:gunzip(<<>>) end, fun() -> zlib:zip([a]) end]]),
    [show("after the end", {Mode, attempt(fun() -> after_end(Mode) end)}) || Mode <- [cut, reset, error]],
    flushes(Text),
    dictionary(),
    bounded(),
    misuse().

after_end(Mode) ->
    Stream = zlib:open(),
    ok = zlib:inflateInit(Stream, 15, Mode),
    iolist_to_binary([zlib:inflate(Stream, zlib:compress(Part)) || Part <- ["ab", "cd"]]).

flushes(Text) ->
    {Out, In} = pair(),
    Pass = fun(Data, Flush) -> iolist_to_binary(zlib:inflate(In, zlib:deflate(Out, Data, Flush))) end,
    show("flushes", [Pass("a", none), Pass("b", sync), Pass("c", full), Pass("d", none)]),
    ok = zlib:deflateParams(Out, best_speed, huffman_only),
    show("new parameters", Pass(Text, finish) =:= <<"d", Text/binary>>),
    show("past the end", attempt(fun() -> Pass("e", finish) end)),
    show("reset", {zlib:deflateReset(Out), zlib:inflateReset(In), Pass("again", finish)}),
    show("end", {zlib:deflateEnd(Out), zlib:inflateEnd(In)}).

dictionary() ->
    {Out, In} = pair(),
    show("dictionary", zlib:deflateSetDictionary(Out, "hello")),
    Packed = zlib:deflate(Out, "hello hello", finish),
    show("needed", attempt(fun() -> zlib:inflate(In, Packed) end)),
    show("as a value", zlib:inflate(element(2, pair()), Packed, [{exception_on_need_dict, false}])),
    show("wrong one", attempt(fun() -> zlib:inflateSetDictionary(In, "other") end)),
    show("given", {zlib:inflateSetDictionary(In, "hello"), zlib:inflateGetDictionary(In),
                   iolist_to_binary(zlib:inflate(In, []))}).

bounded() ->
    {_, In} = pair(),
    Sizes = sizes(In, zlib:safeInflate(In, zlib:compress(binary:copy(<<0>>, 1000000)))),
    show("safeInflate", {lists:sum(Sizes), lists:max(Sizes)}).

sizes(In, {continue, Output}) -> [iolist_size(Output) | sizes(In, zlib:safeInflate(In, []))];
sizes(_, {finished, Output}) -> [iolist_size(Output)].

misuse() ->
    {Out, In} = pair(),
    [show("misuse", attempt(Fun)) || Fun <- [
        fun() -> zlib:inflate(Out, "a") end, fun() -> zlib:deflateInit(In) end, fun() -> zlib:inflateEnd(In) end,
        fun() -> zlib:deflate(Out, "a", soon) end, fun() -> zlib:deflateInit(zlib:open(), 10) end,
        fun() -> zlib:inflateInit(zlib:open(), 7) end, fun() -> zlib:close(make_ref()) end,
        fun() -> zlib:close(In), zlib:close(In) end,
        fun() -> zlib:set_controlling_process(Out, group_leader()), zlib:deflate(Out, "a") end]].

pair() ->
    {Out, In} = {zlib:open(), zlib:open()},
    ok = zlib:deflateInit(Out),
    ok = zlib:inflateInit(In),
    {Out, In}.
