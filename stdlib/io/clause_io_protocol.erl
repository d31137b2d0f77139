%% stdlib/io/clause_io_protocol.erl: the parts of the I/O protocol that every server shares: lists of requests, and
%% reading lines, characters and terms from a source of bytes.
%%
%% An input belongs to the server process that made it.
-module(clause_io_protocol).

-export([requests/3, new_input/2, configure/3, is_binary_mode/1, encoding/1, unread/1, take_back/1, read/2]).
-export([split_line/1]).
-export_type([input/0, encoding/0]).

%% The most that a get_until function is given at once, so that a long line of short terms takes linear time.
-define(PIECE_BYTES, 512).

-type encoding() :: latin1 | unicode | {utf16 | utf32, big | little}.
-type fetch() :: fun((Wanted :: pos_integer()) -> {ok, binary()} | eof | {error, term()}).
-type prompter() :: fun((Prompt :: term(), encoding()) -> term()).

-record(input, {buffer = <<>> :: binary(),
                fetch :: fetch(),
                %% Only standard input has one. It also turns to latin1 on meeting bytes that are not UTF-8.
                prompter :: prompter() | none,
                binary = false :: boolean(),
                encoding = latin1 :: encoding()}).
-opaque input() :: #input{}.

%% Serves requests in order until one fails, and returns the last reply.
-spec requests(term(), fun((term(), State) -> {term(), State}), State) -> {term(), State}.
requests(Requests, Serve, State) ->
    requests(Requests, Serve, State, ok).

requests(_, _, State, {error, _} = Error) ->
    {Error, State};
requests([], _, State, Reply) ->
    {Reply, State};
requests([Request | Rest], Serve, State, _) ->
    {Reply, Next} = Serve(Request, State),
    requests(Rest, Serve, Next, Reply);
requests(_, _, State, _) ->
    {{error, request}, State}.

%% Fetch gives the next bytes, which may be fewer or more than are wanted.
-spec new_input(fetch(), prompter() | none) -> input().
new_input(Fetch, Prompter) ->
    #input{fetch = Fetch, prompter = Prompter}.

-spec configure(boolean(), encoding(), input()) -> input().
configure(Binary, Encoding, Input) ->
    Input#input{binary = Binary, encoding = Encoding}.

-spec is_binary_mode(input()) -> boolean().
is_binary_mode(#input{binary = Binary}) -> Binary.

-spec encoding(input()) -> encoding().
encoding(#input{encoding = Encoding}) -> Encoding.

-spec unread(input()) -> binary().
unread(#input{buffer = Buffer}) -> Buffer.

%% Forgets what was fetched but not yet read, and says how many bytes that was.
-spec take_back(input()) -> {non_neg_integer(), input()}.
take_back(#input{buffer = Buffer} = Input) ->
    {byte_size(Buffer), Input#input{buffer = <<>>}}.

%% Serves a get_line, get_chars or get_until request. `garbled` is a failure after which the position is meaningless.
-spec read(term(), input()) -> {ok | garbled, Reply :: term(), input()}.
read({get_line, Wanted, Prompt}, Input) ->
    prompt(Prompt, Input),
    get_line(reply_encoding(Wanted), Input);
read({get_chars, Wanted, Prompt, Count}, Input) ->
    prompt(Prompt, Input),
    get_chars(Count, reply_encoding(Wanted), Input);
read({get_until, Wanted, Prompt, Module, Function, Arguments}, Input) ->
    prompt(Prompt, Input),
    get_until({Module, Function, Arguments, reply_encoding(Wanted), Prompt}, [], Input);
read({get_line, Prompt}, Input) ->
    read({get_line, latin1, Prompt}, Input);
read({get_chars, Prompt, Count}, Input) ->
    read({get_chars, latin1, Prompt, Count}, Input);
read({get_until, Prompt, Module, Function, Arguments}, Input) ->
    read({get_until, latin1, Prompt, Module, Function, Arguments}, Input);
read(Request, Input) ->
    {ok, {error, {request, Request}}, Input}.

%% systools passes on what epp says of a file's encoding, which is `utf8` or `none`.
reply_encoding(latin1) -> latin1;
reply_encoding(_) -> unicode.

prompt(Prompt, #input{prompter = Prompter}) when Prompter =:= none; Prompt =:= ''; Prompt =:= "" ->
    ok;
prompt(Prompt, #input{prompter = Prompter, encoding = Encoding}) ->
    _ = Prompter(Prompt, Encoding),
    ok.

%% Adds to the buffer, and returns the new bytes too.
fetch(Wanted, #input{buffer = Buffer, fetch = Fetch} = Input) ->
    case Fetch(Wanted) of
        {ok, Bytes} when Buffer =:= <<>> -> {ok, Bytes, Input#input{buffer = Bytes}};
        {ok, Bytes} -> {ok, Bytes, Input#input{buffer = <<Buffer/binary, Bytes/binary>>}};
        Other -> Other
    end.

%%% Lines

get_line(Wanted, #input{encoding = {_, _} = Encoding} = Input) ->
    wide_line(0, unicode:characters_to_binary("\n", unicode, Encoding), Wanted, Input);
get_line(Wanted, #input{buffer = Buffer} = Input) ->
    case ?MODULE:split_line(Buffer) of
        {Line, Rest} -> deliver(Line, Wanted, Input#input{buffer = Rest});
        none -> complete_line(Wanted, Input)
    end.

complete_line(Wanted, Input) ->
    case fetch(1, Input) of
        {ok, Bytes, Longer} ->
            case ?MODULE:split_line(Bytes) of
                none -> complete_line(Wanted, Longer);
                _ -> get_line(Wanted, Longer)
            end;
        End ->
            deliver_rest(End, Wanted, Input)
    end.

wide_line(Offset, Newline, Wanted, #input{buffer = Buffer, encoding = Encoding} = Input) ->
    Width = byte_size(Newline),
    case Buffer of
        <<Text:Offset/binary, Newline:Width/binary, Rest/binary>> ->
            Return = unicode:characters_to_binary("\r", unicode, Encoding),
            Kept = Offset - Width,
            Line = case Text of
                       <<Before:Kept/binary, Return:Width/binary>> -> Before;
                       _ -> Text
                   end,
            deliver(<<Line/binary, Newline/binary>>, Wanted, Input#input{buffer = Rest});
        _ when Offset + Width =< byte_size(Buffer) ->
            wide_line(Offset + Width, Newline, Wanted, Input);
        _ ->
            case fetch(1, Input) of
                {ok, _, Longer} -> wide_line(Offset, Newline, Wanted, Longer);
                End -> deliver_rest(End, Wanted, Input)
            end
    end.

%%% Characters

%% Standard input tells of its end even to a request for nothing. A file does not.
get_chars(0, Wanted, #input{buffer = <<>>, prompter = Prompter} = Input) when Prompter =/= none ->
    case fetch(1, Input) of
        {ok, _, Longer} -> get_chars(0, Wanted, Longer);
        End -> {ok, End, Input}
    end;
get_chars(Count, Wanted, Input) when is_integer(Count), Count >= 0 ->
    take_chars(Count, 0, Wanted, Input);
get_chars(_, _, Input) ->
    {ok, {error, get_chars}, Input}.

%% The first Offset bytes of the buffer hold the characters found so far.
take_chars(Count, Offset, Wanted, #input{buffer = Buffer, encoding = Encoding} = Input) ->
    <<_:Offset/binary, Unseen/binary>> = Buffer,
    {Missing, Rest} = skip(Count, Unseen, Encoding),
    Size = byte_size(Buffer) - byte_size(Rest),
    case Missing > 0 andalso is_invalid(Rest, Encoding) of
        false when Missing =:= 0 ->
            deliver(binary_part(Buffer, 0, Size), Wanted, Input#input{buffer = Rest});
        false ->
            case fetch(Missing, Input) of
                {ok, _, Longer} -> take_chars(Missing, Size, Wanted, Longer);
                %% As in OTP, a character that the end cuts short is dropped.
                eof -> deliver_rest(eof, Wanted, Input#input{buffer = binary_part(Buffer, 0, Size)});
                Error -> {ok, Error, Input}
            end;
        true when Input#input.prompter =:= none ->
            {garbled, {error, invalid_unicode}, Input};
        true ->
            Bytewise = Input#input{buffer = Rest, encoding = latin1, binary = true},
            case take_chars(Missing, 0, unicode, Bytewise) of
                {ok, Tail, Next} when is_binary(Tail) ->
                    deliver_text(<<Buffer:Size/binary, Tail/binary>>, Wanted, Next#input{binary = Input#input.binary});
                {Status, Error, _} ->
                    {Status, Error, Input}
            end
    end.

%% Returns how many of the characters were not there, and what follows those that were.
skip(Count, Bytes, latin1) when Count =< byte_size(Bytes) -> {0, binary_part(Bytes, Count, byte_size(Bytes) - Count)};
skip(Count, Bytes, latin1) -> {Count - byte_size(Bytes), <<>>};
skip(0, Bytes, _) -> {0, Bytes};
skip(Count, <<_/utf8, Rest/binary>>, unicode) -> skip(Count - 1, Rest, unicode);
skip(Count, <<_/utf16-big, Rest/binary>>, {utf16, big} = Encoding) -> skip(Count - 1, Rest, Encoding);
skip(Count, <<_/utf16-little, Rest/binary>>, {utf16, little} = Encoding) -> skip(Count - 1, Rest, Encoding);
skip(Count, <<_/utf32-big, Rest/binary>>, {utf32, big} = Encoding) -> skip(Count - 1, Rest, Encoding);
skip(Count, <<_/utf32-little, Rest/binary>>, {utf32, little} = Encoding) -> skip(Count - 1, Rest, Encoding);
skip(Count, Bytes, _) -> {Count, Bytes}.

%% Whether bytes that do not start with a character are wrong, rather than too few.
is_invalid(<<>>, _) ->
    false;
is_invalid(Bytes, Encoding) ->
    element(1, unicode:characters_to_list(Bytes, Encoding)) =:= error.

%%% Replies

deliver_rest(eof, _, #input{buffer = <<>>} = Input) ->
    {ok, eof, Input};
deliver_rest(eof, Wanted, #input{buffer = Buffer} = Input) ->
    case deliver(Buffer, Wanted, Input#input{buffer = <<>>}) of
        {ok, Nothing, Next} when Nothing =:= []; Nothing =:= <<>> -> {ok, eof, Next};
        Outcome -> Outcome
    end;
deliver_rest(Error, _, Input) ->
    {ok, Error, Input}.

deliver(Bytes, _, #input{encoding = latin1, binary = false} = Input) ->
    {ok, binary_to_list(Bytes), Input};
deliver(Bytes, latin1, #input{encoding = latin1} = Input) ->
    {ok, Bytes, Input};
deliver(Bytes, Wanted, #input{encoding = Encoding, prompter = Prompter} = Input) ->
    case unicode:characters_to_binary(Bytes, Encoding) of
        Text when is_binary(Text) ->
            deliver_text(Text, Wanted, Input);
        _ when Prompter =:= none ->
            {garbled, {error, {no_translation, Encoding, Wanted}}, Input};
        {incomplete, Text, _} ->
            deliver_text(Text, Wanted, Input);
        {error, Text, Rest} ->
            Tail = unicode:characters_to_binary(Rest, latin1),
            deliver_text(<<Text/binary, Tail/binary>>, Wanted, Input#input{encoding = latin1})
    end.

deliver_text(Text, unicode, #input{binary = true} = Input) ->
    {ok, Text, Input};
deliver_text(Text, unicode, Input) ->
    {ok, unicode:characters_to_list(Text, unicode), Input};
deliver_text(Text, latin1, #input{binary = Binary, encoding = Encoding} = Input) ->
    case unicode:characters_to_binary(Text, unicode, latin1) of
        Bytes when is_binary(Bytes), Binary -> {ok, Bytes, Input};
        Bytes when is_binary(Bytes) -> {ok, binary_to_list(Bytes), Input};
        _ -> {garbled, {error, {no_translation, Encoding, latin1}}, Input}
    end.

%%% Reading until a function is satisfied

get_until(Scanner, Continuation, #input{buffer = Buffer, encoding = Encoding, prompter = Prompter} = Input) ->
    Size = piece_size(Buffer, Encoding),
    case unicode:characters_to_list(binary_part(Buffer, 0, Size), Encoding) of
        [_ | _] = Chars ->
            scan(Scanner, Continuation, Chars, Size, Input);
        {_, [_ | _] = Chars, Rest} ->
            scan(Scanner, Continuation, Chars, Size - iolist_size(Rest), Input);
        {error, [], _} when Prompter =:= none ->
            {garbled, invalid_text(Scanner, Continuation), Input};
        {error, [], _} ->
            get_until(Scanner, Continuation, Input#input{encoding = latin1});
        _ ->
            case fetch(1, Input) of
                {ok, _, Longer} -> get_until(Scanner, Continuation, Longer);
                eof when Buffer =/= <<>>, Prompter =:= none -> {garbled, invalid_text(Scanner, Continuation), Input};
                eof -> scan(Scanner, Continuation, eof, byte_size(Buffer), Input);
                Error -> {ok, Error, Input}
            end
    end.

piece_size(Buffer, {_, _}) ->
    min(byte_size(Buffer), ?PIECE_BYTES);
piece_size(Buffer, _) ->
    Size = min(byte_size(Buffer), ?PIECE_BYTES),
    case ?MODULE:split_line(binary_part(Buffer, 0, Size)) of
        {_, Rest} -> Size - byte_size(Rest);
        none -> Size
    end.

%% Chars are what the first Size bytes of the buffer say.
scan({Module, Function, Arguments, Wanted, Prompt} = Scanner, Continuation, Chars, Size, Input) ->
    try
        case apply(Module, Function, [Continuation, Chars | Arguments]) of
            {done, Result, Unused} -> {ok, scan_result(Result, Wanted, Input), consume(Size, Unused, Input)};
            {more, State} -> {more, State}
        end
    of
        {more, Next} ->
            _ = Size > 0 andalso Size < ?PIECE_BYTES andalso prompt(Prompt, Input),
            get_until(Scanner, Next, consume(Size, [], Input));
        Outcome ->
            Outcome
    catch
        _:_ -> {garbled, {error, Function}, consume(Size, [], Input)}
    end.

scan_result(Result, unicode, #input{binary = true}) when is_list(Result) -> unicode:characters_to_binary(Result);
scan_result(Result, latin1, #input{binary = true}) when is_list(Result) -> iolist_to_binary(Result);
scan_result(Result, _, _) -> Result.

%% Replaces the first Size bytes of the buffer with Unused, which is nearly always how they end.
consume(Size, Unused, #input{buffer = Buffer} = Input) when Unused =:= []; Unused =:= eof ->
    Input#input{buffer = binary_part(Buffer, Size, byte_size(Buffer) - Size)};
consume(Size, Unused, #input{buffer = Buffer, encoding = Encoding} = Input) ->
    <<Bytes/binary>> = unicode:characters_to_binary(Unused, unicode, Encoding),
    Length = byte_size(Bytes),
    Used = Size - Length,
    case Buffer of
        <<_:Used/binary, Bytes:Length/binary, _/binary>> -> consume(Used, [], Input);
        <<_:Size/binary, Rest/binary>> -> Input#input{buffer = <<Bytes/binary, Rest/binary>>}
    end.

%% The compiler and file:consult/1 expect to be told where.
invalid_text({erl_scan, tokens, [Start | _], _, _}, Continuation) ->
    Location = case Continuation of
                   [] -> Start;
                   _ -> erl_scan:continuation_location(Continuation)
               end,
    {error, {Location, file_io_server, invalid_unicode}, Location};
invalid_text({_, Function, _, _, _}, _) ->
    {error, Function}.

%%% Builtins

%% The first line, in which a final CRLF has become LF, and the bytes after it.
-spec split_line(binary()) -> {binary(), binary()} | none.
split_line(_Bytes) -> erlang:nif_error(undefined).
