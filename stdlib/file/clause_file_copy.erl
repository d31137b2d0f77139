%% stdlib/file/clause_file_copy.erl: writing a whole file, and copying one to a file or a socket, for the module file.
-module(clause_file_copy).

-export([are_plain/1, write/3, copy/3, send/5, with_open/3]).
-export_type([endpoint/0]).

-include_lib("kernel/include/file.hrl").

-define(CHUNK_BYTES, (256 * 1024)).
-define(IS_OPEN(File), (is_pid(File) orelse is_record(File, file_descriptor))).

-type endpoint() :: file:io_device() | file:name_all() | {file:name_all(), [file:mode()]}.
-type count() :: {ok, non_neg_integer()} | {error, term()}.

%% A failure to close counts, since it may be that of a delayed write.
-spec with_open(file:name_all(), [file:mode()], fun((file:io_device()) -> Result)) -> Result | {error, term()}.
with_open(Name, Modes, Action) ->
    case file:open(Name, Modes) of
        {ok, File} ->
            Result = Action(File),
            case {Result, file:close(File)} of
                {{error, _}, _} -> Result;
                {_, ok} -> Result;
                {_, Error} -> Error
            end;
        Error ->
            Error
    end.

%% Whether these modes write the bytes as they are, to a disk.
-spec are_plain([file:mode()]) -> boolean().
are_plain(Modes) -> file_io_server:encoding_in(Modes) =:= latin1 andalso layers(Modes) =:= [].

layers(Modes) -> [Mode || Mode <- Modes, Mode =:= ram orelse raw_file_io:is_compression(Mode)].

%% The bytes are encoded and compressed first, so that one call writes them and a killed caller leaves no cut file.
-spec write(file:name_all(), binary(), [file:mode()]) -> ok | {error, term()}.
write(Name, Bytes, Modes) ->
    case file_io_server:encoding_in(Modes) of
        error -> {error, badarg};
        latin1 -> write_encoded(Name, Bytes, Modes);
        Encoding -> write_encoded(Name, unicode:characters_to_binary(Bytes, latin1, Encoding), Modes)
    end.

write_encoded(Name, Bytes, Modes) ->
    case {layers(Modes), lists:member(read, Modes) orelse lists:member(append, Modes)} of
        {[], _} ->
            clause_file:write_file(Name, Bytes, [write | Modes]);
        {[compressed], false} ->
            clause_file:write_file(Name, zlib:gzip(Bytes), [write | Modes]);
        {_, _} ->
            with_open(Name, [binary, write | Modes] ++ [latin1], fun(File) -> file:write(File, Bytes) end)
    end.

-spec copy(endpoint(), endpoint(), non_neg_integer() | atom()) -> count().
copy(Source, Destination, Length) when ?IS_OPEN(Source); ?IS_OPEN(Destination) ->
    copy_between(Source, Destination, Length);
%% From one name to another, OTP copies the bytes as they are, whatever the modes say of compression or encoding.
copy({Source, Modes}, Destination, Length) when is_list(Modes) ->
    copy(Source, Destination, Length);
copy(Source, {Destination, Modes}, Length) when is_list(Modes) ->
    clause_file:copy(Source, Destination, [write | Modes], Length);
copy(Source, Destination, Length) ->
    clause_file:copy(Source, Destination, [write], Length).

copy_between(Source, Destination, Length) ->
    with_endpoint(Source, read, fun(From) ->
        with_endpoint(Destination, write, fun(To) ->
            Read = fun(_, Size) -> file:read(From, Size) end,
            pump(Read, fun(Data) -> file:write(To, Data) end, ?CHUNK_BYTES, Length, 0)
        end)
    end).

with_endpoint(File, _, Action) when ?IS_OPEN(File) ->
    Action(File);
with_endpoint({Name, Modes}, Direction, Action) when is_list(Modes) ->
    with_open(Name, [Direction, binary | Modes], Action);
with_endpoint(Name, Direction, Action) ->
    with_open(Name, [Direction, binary, raw], Action).

%% A length of zero means all that there is.
-spec send(file:fd(), term(), integer(), integer(), [term()]) -> count().
send(_, _, Offset, Length, _) when Offset < 0; Length < 0 ->
    {error, einval};
send(File, Socket, Offset, Length, Options) ->
    Read = fun(Sent, Size) -> file:pread(File, Offset + Sent, Size) end,
    Send = fun(Chunk) ->
        clause_socket:alone_on(Socket, fun() -> pump(Read, writer(Socket), Chunk, limit(Length), 0) end)
    end,
    case proplists:get_value(chunk_size, Options, 0) of
        0 -> Send(?CHUNK_BYTES);
        Chunk when is_integer(Chunk), Chunk > 0 -> Send(min(Chunk, ?CHUNK_BYTES));
        _ -> {error, badarg}
    end.

writer(Send) when is_function(Send, 1) -> Send;
writer(Socket) -> fun(Data) -> clause_socket:send_unframed(Socket, Data) end.

limit(0) -> infinity;
limit(Length) -> Length.

next_size(Chunk, Limit, _) when is_atom(Limit) -> Chunk;
next_size(Chunk, Limit, Done) -> min(Chunk, Limit - Done).

pump(_, _, _, Limit, Limit) ->
    {ok, Limit};
pump(Read, Write, Chunk, Limit, Done) ->
    case Read(Done, next_size(Chunk, Limit, Done)) of
        {ok, Data} ->
            case Write(Data) of
                ok -> pump(Read, Write, Chunk, Limit, Done + iolist_size(Data));
                Error -> Error
            end;
        eof ->
            {ok, Done};
        Error ->
            Error
    end.
