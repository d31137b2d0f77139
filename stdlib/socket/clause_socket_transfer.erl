%% stdlib/socket/clause_socket_transfer.erl: sending and receiving for prim_socket, with results as `socket` takes them.
%%
%% Runs in the calling process. What is not valid is thrown as {invalid, What}.
-module(clause_socket_transfer).

-export([envelope/2, send/4, send_pieces/4, send_messages/4, send_file/5, most_pieces/0]).
-export([recv/4, recv_from/4, recv_message/4, recv_messages/5]).

-export_type([sent/0, received/0]).

-type socket() :: reference().
-type handle() :: clause_socket_handle:handle().
%% All of a message but its data.
-type envelope() :: {Address :: binary(), [clause_socket_handle:control()], Flags :: integer()}.
-type sent() :: ok | {select, envelope()} | {select, Rest :: iodata(), envelope()} | {error, term()}.
-type received() :: {ok | select | select_read, term()} | select | timeout | {error, term()}.
-type sizes() :: {Data :: non_neg_integer(), Control :: non_neg_integer()}.

-define(FILE_CHUNK_BYTES, (256 * 1024)).
%% One call takes no more, whatever is asked for.
-define(LARGEST_SIZE, (1 bsl 32)).

%%% Sending

-spec envelope(map(), list()) -> envelope().
envelope(Message, Flags) ->
    Address =
        case Message of
            #{addr := To} -> clause_socket_address:encode(To);
            #{} -> <<>>
        end,
    {Address, clause_socket_values:encode_controls(maps:get(ctrl, Message, [])), flag_bits(Flags)}.

flag_bits([]) ->
    0;
flag_bits(Flags) ->
    case clause_socket_system:flag_bits(message_flag, Flags) of
        {ok, Bits} -> Bits;
        {unknown, Flag} when is_atom(Flag) -> throw({invalid, {msg_flag, Flag}});
        {unknown, _} -> error({invalid, {msg_flags, Flags}})
    end.

%% Control messages go with the first bytes only.
-spec send(socket(), binary(), envelope(), handle()) -> sent().
send(Socket, Data, {Address, Controls, Flags} = Envelope, Handle) ->
    case clause_socket_handle:send(Socket, Data, Address, Controls, Flags, Handle) of
        {ok, _} -> ok;
        select -> {select, Envelope};
        {select, Count} -> {select, binary_part(Data, Count, byte_size(Data) - Count), {Address, [], Flags}};
        Error -> Error
    end.

-spec send_pieces(socket(), term(), envelope(), handle()) -> sent().
send_pieces(Socket, Pieces, Envelope, Handle) ->
    Data = join(Pieces),
    length(Pieces) > most_pieces() andalso not is_stream(Socket) andalso throw({invalid, {iov, {list, length(Pieces)}}}),
    case send(Socket, Data, Envelope, Handle) of
        {select, Rest, Next} -> {select, [Rest], Next};
        Result -> Result
    end.

%% That one datagram may be made of.
-spec most_pieces() -> pos_integer().
most_pieces() -> 1024.

is_stream(Socket) -> clause_socket_options:get(Socket, {socket, type}) =:= {ok, stream}.

join([Only]) when is_binary(Only) ->
    Only;
join(Pieces) ->
    check_pieces(Pieces, 0),
    iolist_to_binary(Pieces).

check_pieces([], _) -> ok;
check_pieces([Piece | Rest], Count) when is_binary(Piece) -> check_pieces(Rest, Count + 1);
check_pieces([_ | _], Count) -> throw({invalid, {iov, {element_not_binary, Count + 1}}});
check_pieces(_, Count) -> throw({invalid, {iov, {improper_list, Count}}}).

%% Gives {ok, [{Position, BytesSent}]} for the messages that did not go whole. OTP's `socket` cannot wait for room in
%% this call, so those are left to the program.
-spec send_messages(socket(), [map()], list(), handle()) -> ok | {ok, [{integer(), integer()}]} | {error, term()}.
send_messages(Socket, Messages, Flags, _Handle) ->
    Prepared = [{join(maps:get(iov, Message, undefined)), envelope(Message, Flags)} || Message <- Messages],
    send_each(Socket, lists:zip(lists:seq(0, length(Prepared) - 1), Prepared)).

send_each(_, []) ->
    ok;
send_each(Socket, [{Position, {Data, {Address, Controls, Flags}}} | Rest]) ->
    Unsent = fun(Count) -> {ok, [{Position, Count} | [{Later, 0} || {Later, _} <- Rest]]} end,
    case clause_socket_handle:send(Socket, Data, Address, Controls, Flags, zero) of
        {ok, _} -> send_each(Socket, Rest);
        {timeout, Count} -> Unsent(Count);
        {error, _} = Error when Position =:= 0 -> Error;
        _ -> Unsent(0)
    end.

%% A count of zero means all that there is. The file is read on the blocking pool, and kept with the socket while the
%% caller waits for room.
-spec send_file(socket(), file:fd(), integer(), non_neg_integer(), handle()) ->
    {ok | select, non_neg_integer()} | {error, term()}.
send_file(_, _, Offset, _, _) when Offset < 0 ->
    {error, einval};
send_file(Socket, File, Offset, Count, Handle) ->
    End = if
              Count =:= 0 -> infinity;
              true -> Offset + Count
          end,
    _ = clause_socket_handle:hold_turn(Socket, true),
    case send_chunks(Socket, File, Offset, End, Handle, 0) of
        {select, _} = Unfinished ->
            _ = clause_socket_handle:put_setting(Socket, file, File),
            Unfinished;
        Result ->
            _ = clause_socket_handle:put_setting(Socket, file, none),
            _ = clause_socket_handle:hold_turn(Socket, false),
            Result
    end.

send_chunks(Socket, File, Offset, End, Handle, Sent) ->
    case Offset =/= End andalso file:pread(File, Offset, min(Offset + ?FILE_CHUNK_BYTES, End) - Offset) of
        {ok, Chunk} ->
            case clause_socket_handle:send(Socket, Chunk, <<>>, [], 0, Handle) of
                {ok, Count} -> send_chunks(Socket, File, Offset + Count, End, Handle, Sent + Count);
                {select, Count} -> {select, Sent + Count};
                select -> {select, Sent};
                Error -> Error
            end;
        {error, _} = Error ->
            Error;
        _ ->
            {ok, Sent}
    end.

%%% Receiving

-spec recv(socket(), non_neg_integer(), list(), handle()) -> received().
recv(Socket, Length, Flags, Handle) ->
    Size = data_size(Socket, Length),
    Result = clause_socket_handle:receive_data(Socket, Size, Length > 0, flag_bits(Flags), Handle),
    finish_receiving(Socket, Handle, Result).

-spec recv_from(socket(), non_neg_integer(), list(), handle()) -> received().
recv_from(Socket, Size, Flags, Handle) ->
    case clause_socket_handle:receive_message(Socket, data_size(Socket, Size), 0, flag_bits(Flags), Handle) of
        {ok, {Data, Sender, _, _}} ->
            finish_receiving(Socket, Handle, {ok, {clause_socket_address:decode(Sender), Data}});
        Other ->
            finish_receiving(Socket, Handle, Other)
    end.

-spec recv_message(socket(), sizes(), list(), handle()) -> received().
recv_message(Socket, Sizes, Flags, Handle) ->
    finish_receiving(Socket, Handle, next_message(Socket, Sizes, Flags, Handle)).

%% Waits for the first only.
-spec recv_messages(socket(), pos_integer(), sizes(), list(), handle()) -> received().
recv_messages(Socket, Most, Sizes, Flags, Handle) ->
    case next_message(Socket, Sizes, Flags, Handle) of
        {ok, First} -> {ok, [First | ready_messages(Socket, Most - 1, Sizes, Flags)]};
        Other -> Other
    end.

ready_messages(Socket, Most, Sizes, Flags) ->
    case Most > 0 andalso next_message(Socket, Sizes, Flags, zero) of
        {ok, Message} -> [Message | ready_messages(Socket, Most - 1, Sizes, Flags)];
        _ -> []
    end.

next_message(Socket, {Size, ControlSize}, Flags, Handle) ->
    Room = size_or_setting(Socket, ControlSize, rcvctrlbuf),
    case clause_socket_handle:receive_message(Socket, data_size(Socket, Size), Room, flag_bits(Flags), Handle) of
        {ok, {Data, Sender, Controls, Bits}} ->
            Message = #{
                iov => [Data],
                ctrl => [clause_socket_values:decode_control(Control) || Control <- Controls],
                flags => clause_socket_system:flag_names(message_flag, Bits)
            },
            {ok, with_sender(Message, Sender)};
        Other ->
            Other
    end.

with_sender(Message, <<>>) -> Message;
with_sender(Message, Sender) -> Message#{addr => clause_socket_address:decode(Sender)}.

data_size(Socket, Size) -> size_or_setting(Socket, Size, rcvbuf).

size_or_setting(Socket, 0, Name) ->
    case clause_socket_options:get(Socket, {otp, Name}) of
        {ok, {Reads, Size}} -> min(Reads * Size, ?LARGEST_SIZE);
        {ok, Size} -> Size;
        {error, closed} -> 0
    end;
size_or_setting(_, Size, _) ->
    min(Size, ?LARGEST_SIZE).

%% With the option select_read, a call that succeeds asks at once to be told of more.
finish_receiving(Socket, Handle, {ok, Value} = Result) when is_reference(Handle) ->
    Wanted = clause_socket_handle:get_setting(Socket, select_read, false) =:= {ok, true},
    case Wanted andalso clause_socket_handle:await(Socket, false, Handle) of
        select -> {select_read, Value};
        _ -> Result
    end;
%% Releases differ in what they expect of a call that must not wait, but all pass an error on.
finish_receiving(_, zero, timeout) ->
    {error, timeout};
finish_receiving(_, zero, {timeout, Part}) ->
    {error, {timeout, Part}};
finish_receiving(_, _, Result) ->
    Result.
