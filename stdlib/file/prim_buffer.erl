%% stdlib/file/prim_buffer.erl: the byte queue in which kernel's reader of compressed files keeps what it has inflated.
%% That reader is a process of its own, so a queue lives in its user's dictionary.
-module(prim_buffer).

-export([new/0, size/1, read/2, write/2, find_byte_index/2, wipe/1]).

-compile({no_auto_import, [size/1]}).

-spec new() -> reference().
new() ->
    Queue = make_ref(),
    ok = wipe(Queue),
    Queue.

-spec size(reference()) -> non_neg_integer().
size(Queue) -> byte_size(get(Queue)).

-spec read(reference(), non_neg_integer()) -> binary().
read(Queue, Size) ->
    {Front, Rest} = split_binary(get(Queue), Size),
    put(Queue, Rest),
    Front.

-spec write(reference(), iodata()) -> ok.
write(Queue, Bytes) ->
    put(Queue, <<(get(Queue))/binary, (iolist_to_binary(Bytes))/binary>>),
    ok.

-spec find_byte_index(reference(), byte()) -> {ok, non_neg_integer()} | not_found.
find_byte_index(Queue, Byte) ->
    case binary:match(get(Queue), <<Byte>>) of
        {Index, _} -> {ok, Index};
        nomatch -> not_found
    end.

-spec wipe(reference()) -> ok.
wipe(Queue) ->
    put(Queue, <<>>),
    ok.
