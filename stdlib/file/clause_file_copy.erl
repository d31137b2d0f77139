%% stdlib/file/clause_file_copy.erl: moving a file's contents to another file or to a socket, for the module file.
-module(clause_file_copy).

-export([copy/3, send/5, with_open/3]).
-export_type([endpoint/0]).

-include_lib("kernel/include/file.hrl").

-define(CHUNK_BYTES, (256 * 1024)).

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

-spec copy(endpoint(), endpoint(), non_neg_integer() | atom()) -> count().
copy(Source, Destination, Length) ->
    with_endpoint(Source, read, fun(From) ->
        with_endpoint(Destination, write, fun(To) ->
            Read = fun(_, Size) -> file:read(From, Size) end,
            pump(Read, fun(Data) -> file:write(To, Data) end, ?CHUNK_BYTES, Length, 0)
        end)
    end).

with_endpoint(File, _, Action) when is_pid(File); is_record(File, file_descriptor) ->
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
    Write = if
                is_function(Socket, 1) -> Socket;
                true -> fun(Data) -> clause_socket:send_unframed(Socket, Data) end
            end,
    Limit = if Length =:= 0 -> infinity; true -> Length end,
    case proplists:get_value(chunk_size, Options, 0) of
        0 -> pump(Read, Write, ?CHUNK_BYTES, Limit, 0);
        Chunk when is_integer(Chunk), Chunk > 0 -> pump(Read, Write, min(Chunk, ?CHUNK_BYTES), Limit, 0);
        _ -> {error, badarg}
    end.

pump(_, _, _, Limit, Limit) ->
    {ok, Limit};
pump(Read, Write, Chunk, Limit, Done) ->
    Size = if is_atom(Limit) -> Chunk; true -> min(Chunk, Limit - Done) end,
    case Read(Done, Size) of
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
