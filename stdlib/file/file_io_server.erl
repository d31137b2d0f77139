%% stdlib/file/file_io_server.erl: the process behind a file that was opened without `raw`. It speaks the I/O protocol
%% and answers the `file_request` messages of the module file, and it ends when the process that opened the file does.
-module(file_io_server).

-export([start/3, start_link/3, format_error/1, encoding_in/1]).

-include_lib("kernel/include/file.hrl").

-define(CHUNK_BYTES, 8192).

-record(server, {handle :: file:fd(), owner :: reference(), input :: clause_io_protocol:input()}).

-spec start(pid(), file:name_all(), [file:mode()]) -> {ok, pid()} | {error, term()}.
start(Owner, Name, Modes) ->
    case encoding_in(Modes) of
        error ->
            {error, badarg};
        Encoding ->
            Caller = self(),
            Tag = make_ref(),
            {Server, Monitor} = spawn_monitor(fun() -> init({Caller, Tag}, Owner, Name, Modes, Encoding) end),
            receive
                {Tag, Result} ->
                    demonitor(Monitor, [flush]),
                    Result;
                {'DOWN', Monitor, process, Server, Reason} ->
                    {error, Reason}
            end
    end.

%% For the file server, which opens files for the nodes that have this one for their master.
-spec start_link(pid(), file:name_all(), [file:mode()]) -> {ok, pid()} | {error, term()}.
start_link(Owner, Name, Modes) ->
    case start(Owner, Name, Modes) of
        {ok, Server} -> link(Server), {ok, Server};
        Error -> Error
    end.

-spec format_error(term()) -> io_lib:chars().
format_error({_Location, ?MODULE, Reason}) -> io_lib:format("~w", [Reason]);
format_error({_Location, Module, Reason}) -> Module:format_error(Reason);
format_error(invalid_unicode) -> "cannot translate from UTF-8";
format_error(Posix) -> erl_posix_msg:message(Posix).

%% The last one that the modes name.
-spec encoding_in([file:mode()]) -> clause_io_protocol:encoding() | error.
encoding_in(Modes) -> encoding_in(Modes, latin1).

encoding_in([{encoding, Name} | Rest], _) ->
    case encoding_named(Name) of
        error -> error;
        Encoding -> encoding_in(Rest, Encoding)
    end;
encoding_in([Name | Rest], _) when Name =:= latin1; Name =:= unicode -> encoding_in(Rest, Name);
encoding_in([_ | Rest], Encoding) -> encoding_in(Rest, Encoding);
encoding_in([], Encoding) -> Encoding.

encoding_named(latin1) -> latin1;
encoding_named(Name) when Name =:= utf8; Name =:= unicode -> unicode;
encoding_named(Name) when Name =:= utf16; Name =:= utf32 -> {Name, big};
encoding_named({Name, Order} = Encoding)
  when Name =:= utf16 orelse Name =:= utf32, Order =:= big orelse Order =:= little -> Encoding;
encoding_named(_) -> error.

init({Caller, Tag}, Owner, Name, Modes, Encoding) ->
    Monitor = monitor(process, Owner),
    Server = self(),
    Watcher = raw_file_io:watch(Owner),
    case raw_file_io:open(Name, [binary, {served_for, Owner} | Modes]) of
        {ok, Handle} ->
            _ = prim_file:is_stream(Handle) orelse exit(Watcher, kill),
            Caller ! {Tag, {ok, Server}},
            Input = clause_io_protocol:new_input(fun(Wanted) -> fetch(Handle, Wanted) end, none),
            Configured = clause_io_protocol:configure(lists:member(binary, Modes), Encoding, Input),
            loop(#server{handle = Handle, owner = Monitor, input = Configured});
        Error ->
            Caller ! {Tag, Error}
    end.

fetch(#file_descriptor{module = prim_file} = Handle, Wanted) -> prim_file:read_some(Handle, Wanted);
fetch(Handle, Wanted) -> file:read(Handle, max(Wanted, ?CHUNK_BYTES)).

loop(#server{handle = Handle, owner = Owner} = Server) ->
    receive
        {io_request, From, Tag, Request} when is_pid(From) ->
            answer(From, io_reply, Tag, io_request(Request, Server));
        {file_request, From, Tag, Request} when is_pid(From) ->
            answer(From, file_reply, Tag, file_request(Request, Server));
        {'DOWN', Owner, process, _, Reason} ->
            _ = file:close(Handle),
            exit(Reason);
        _ ->
            loop(Server)
    end.

answer(From, Kind, Tag, {Reply, Next}) ->
    From ! {Kind, Tag, Reply},
    case Next of
        {stop, Reason} -> exit(Reason);
        #server{} -> loop(Next)
    end.

stop({error, Reason} = Reply, #server{handle = Handle}) ->
    _ = file:close(Handle),
    {Reply, {stop, Reason}};
stop({error, {_, ?MODULE, Reason}, _} = Reply, Server) ->
    {Reply, element(2, stop({error, Reason}, Server))}.

%%% The I/O protocol

io_request({put_chars, Given, Chars}, #server{input = Input} = Server) ->
    Encoding = clause_io_protocol:encoding(Input),
    case encode(Chars, Given, Encoding) of
        Bytes when is_binary(Bytes) -> at(cur, fun(Here) -> write(Bytes, Here) end, Server);
        badarg -> {{error, badarg}, Server};
        _ -> stop({error, {no_translation, Given, Encoding}}, Server)
    end;
io_request({put_chars, Given, Module, Function, Arguments}, Server) ->
    try apply(Module, Function, Arguments) of
        Chars when is_list(Chars); is_binary(Chars) -> io_request({put_chars, Given, Chars}, Server);
        _ -> {{error, Function}, Server}
    catch
        _:_ -> {{error, Function}, Server}
    end;
io_request({put_chars, Chars}, Server) ->
    io_request({put_chars, latin1, Chars}, Server);
io_request({put_chars, Module, Function, Arguments}, Server) ->
    io_request({put_chars, latin1, Module, Function, Arguments}, Server);
io_request({requests, Requests}, Server) ->
    Serve = fun(_, {stop, _} = Stopped) -> {{error, terminated}, Stopped};
               (Request, Running) -> io_request(Request, Running)
            end,
    clause_io_protocol:requests(Requests, Serve, Server);
io_request(getopts, #server{input = Input} = Server) ->
    {[{binary, clause_io_protocol:is_binary_mode(Input)}, {encoding, clause_io_protocol:encoding(Input)}], Server};
io_request({setopts, Options}, #server{input = Input} = Server) when length(Options) >= 0 ->
    Current = {clause_io_protocol:is_binary_mode(Input), clause_io_protocol:encoding(Input)},
    case lists:foldr(fun set_option/2, Current, Options) of
        unsupported -> {{error, enotsup}, Server};
        {_, error} -> {{error, badarg}, Server};
        {Binary, Encoding} -> {ok, Server#server{input = clause_io_protocol:configure(Binary, Encoding, Input)}}
    end;
io_request(Request, #server{input = Input} = Server) ->
    case clause_io_protocol:read(Request, Input) of
        {ok, Reply, Next} -> {Reply, Server#server{input = Next}};
        {garbled, Reply, _} -> stop(Reply, Server)
    end.

encode(Chars, Given, Encoding) ->
    try
        case {Given, Encoding} of
            {latin1, latin1} -> iolist_to_binary(Chars);
            _ -> unicode:characters_to_binary(Chars, Given, Encoding)
        end
    catch
        error:_ -> badarg
    end.

write(Bytes, #server{handle = Handle} = Server) ->
    {file:write(Handle, Bytes), Server}.

set_option(_, unsupported) -> unsupported;
set_option(Name, Settings) when Name =:= latin1; Name =:= unicode -> set_option({encoding, Name}, Settings);
set_option(Flag, Settings) when is_atom(Flag) -> set_option({Flag, true}, Settings);
set_option({binary, Flag}, {_, Encoding}) when is_boolean(Flag) -> {Flag, Encoding};
set_option({list, Flag}, {_, Encoding}) when is_boolean(Flag) -> {not Flag, Encoding};
set_option({encoding, Name}, {Binary, _}) -> {Binary, encoding_named(Name)};
set_option(_, _) -> unsupported.

%%% Requests of the module file

file_request({pread, Location, Size}, Server) ->
    case at(Location, fun(Here) -> io_request({get_chars, latin1, '', Size}, Here) end, Server) of
        {Data, Next} when is_list(Data); is_binary(Data) -> {{ok, Data}, Next};
        Other -> Other
    end;
file_request({pwrite, Location, Data}, Server) ->
    at(Location, fun(Here) -> io_request({put_chars, latin1, Data}, Here) end, Server);
file_request({position, Location}, Server) ->
    position(Location, Server);
file_request(truncate, #server{handle = Handle} = Server) ->
    at(cur, fun(Here) -> {file:truncate(Handle), Here} end, Server);
file_request(close, #server{handle = Handle}) ->
    {file:close(Handle), {stop, normal}};
file_request(Request, #server{handle = Handle} = Server) ->
    {handle_request(Request, Handle), Server}.

handle_request(sync, Handle) -> file:sync(Handle);
handle_request(datasync, Handle) -> file:datasync(Handle);
handle_request({advise, Offset, Length, Advice}, Handle) -> file:advise(Handle, Offset, Length, Advice);
handle_request({allocate, Offset, Length}, Handle) -> file:allocate(Handle, Offset, Length);
handle_request({read_handle_info, Options}, Handle) -> file:read_file_info(Handle, Options);
handle_request(Request, _) -> {error, {request, Request}}.

%% Acts with the handle's own position at Location, and nothing read ahead.
at(Location, Action, #server{input = Input} = Server) ->
    case Location =:= cur andalso clause_io_protocol:take_back(Input) of
        {0, _} ->
            Action(Server);
        _ ->
            case position(Location, Server) of
                {{ok, _}, Moved} -> Action(Moved);
                %% What was read from a pipe or a terminal has no bearing on what is written to it.
                {{error, espipe}, _} when Location =:= cur -> Action(Server);
                Failed -> Failed
            end
    end.

position(Location, #server{handle = Handle, input = Input} = Server) ->
    {Ahead, Emptied} = clause_io_protocol:take_back(Input),
    Corrected = case Location of
                    cur -> {cur, -Ahead};
                    {cur, Offset} when is_integer(Offset) -> {cur, Offset - Ahead};
                    _ -> Location
                end,
    case file:position(Handle, Corrected) of
        {ok, _} = Reply -> {Reply, Server#server{input = Emptied}};
        Error -> {Error, Server}
    end.
