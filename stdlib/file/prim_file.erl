%% stdlib/file/prim_file.erl: files without a server: operations by name, and the functions behind a raw handle.
%% Each runs in the calling process, and blocks only that.
-module(prim_file).

-export([open/2, wrap/2, close/1, read/2, read_some/2, read_line/1, write/2, pread/2, pread/3, pwrite/2, pwrite/3,
         position/2, truncate/1, sync/1, datasync/1, advise/4, allocate/3, copy/3, ipread_s32bu_p32bu/3,
         read_handle_info/1, read_handle_info/2, get_handle/1, is_stream/1, sendfile/8]).
-export([read_file/1, write_file/2, delete/1, rename/2, make_dir/1, del_dir/1, make_link/2, make_symlink/2,
         list_dir/1, list_dir_all/1, read_link/1, read_link_all/1, get_cwd/0, get_cwd/1, set_cwd/1, altname/1,
         read_file_info/1, read_file_info/2, read_link_info/1, read_link_info/2,
         write_file_info/2, write_file_info/3]).

-include_lib("kernel/include/file.hrl").

-define(HANDLE(File, Form), #file_descriptor{module = ?MODULE, data = {File, Form}}).

-type name() :: file:name_all().
-type error() :: {error, term()}.
-type data() :: {ok, binary() | [byte()]} | eof | error().
-type info() :: {ok, file:file_info()} | error().

%%% Handles

-spec open(name(), [term()]) -> {ok, file:fd()} | error().
open(Name, Modes) ->
    wrap(clause_file:open(Name, Modes), [binary]).

%% Makes a handle of a newly opened file. It reads lists, unless the modes say `binary`.
-spec wrap({ok, reference()} | error(), [term()]) -> {ok, file:fd()} | error().
wrap({ok, File}, Modes) ->
    case lists:member(binary, Modes) of
        true -> {ok, ?HANDLE(File, binary)};
        false -> {ok, ?HANDLE(File, list)}
    end;
wrap(Error, _) ->
    Error.

-spec close(file:fd()) -> ok | error().
close(?HANDLE(File, _)) -> clause_file:close(File).

-spec read(file:fd(), non_neg_integer()) -> data().
read(?HANDLE(File, Form), Size) -> in_form(Form, clause_file:read(File, Size)).

-spec read_some(file:fd(), pos_integer()) -> data().
read_some(?HANDLE(File, Form), Wanted) -> in_form(Form, clause_file:read_some(File, Wanted)).

-spec read_line(file:fd()) -> data().
read_line(?HANDLE(File, Form)) -> in_form(Form, clause_file:read_line(File)).

in_form(list, {ok, Bytes}) -> {ok, binary_to_list(Bytes)};
in_form(_, Result) -> Result.

-spec write(file:fd(), iodata()) -> ok | error().
write(?HANDLE(File, _), Bytes) -> clause_file:write(File, Bytes).

-spec pread(file:fd(), integer(), non_neg_integer()) -> data().
pread(?HANDLE(File, Form), Offset, Size) when is_integer(Offset) ->
    in_form(Form, clause_file:pread(File, Offset, Size));
pread(_, _, _) ->
    {error, badarg}.

-spec pread(file:fd(), [{integer(), non_neg_integer()}]) -> {ok, [binary() | [byte()] | eof]} | error().
pread(Handle, Parts) -> file:pread_each(Handle, Parts).

-spec pwrite(file:fd(), integer(), iodata()) -> ok | error().
pwrite(?HANDLE(File, _), Offset, Bytes) when is_integer(Offset) ->
    clause_file:pwrite(File, Offset, Bytes);
pwrite(_, _, _) ->
    {error, badarg}.

-spec pwrite(file:fd(), [{integer(), iodata()}]) -> ok | error().
pwrite(Handle, Parts) -> file:pwrite_each(Handle, Parts).

-spec position(file:fd(), file:location()) -> {ok, non_neg_integer()} | error().
position(?HANDLE(File, _), {Origin, Offset}) -> clause_file:seek(File, Origin, Offset);
position(?HANDLE(File, _), Origin) when is_atom(Origin) -> clause_file:seek(File, Origin, 0);
position(?HANDLE(File, _), Offset) -> clause_file:seek(File, bof, Offset).

-spec truncate(file:fd()) -> ok | error().
truncate(?HANDLE(File, _)) -> clause_file:truncate(File).

-spec sync(file:fd()) -> ok | error().
sync(?HANDLE(File, _)) -> clause_file:sync(File, false).

-spec datasync(file:fd()) -> ok | error().
datasync(?HANDLE(File, _)) -> clause_file:sync(File, true).

-spec advise(file:fd(), integer(), integer(), atom()) -> ok | error().
advise(?HANDLE(File, _), Offset, Length, Advice) -> clause_file:advise(File, Offset, Length, Advice).

-spec allocate(file:fd(), integer(), integer()) -> ok | error().
allocate(?HANDLE(File, _), Offset, Length) -> clause_file:allocate(File, Offset, Length).

-spec copy(file:fd(), file:fd(), non_neg_integer() | infinity) -> {ok, non_neg_integer()} | error().
copy(Source, Destination, Length) -> file:copy_opened(Source, Destination, Length).

%% As on OTP, there can be no headers, trailers or flags.
-spec sendfile(file:fd(), port(), integer(), integer(), non_neg_integer(), [], [], []) ->
    {ok, non_neg_integer()} | error().
sendfile(Handle, Socket, Offset, Length, ChunkSize, [], [], []) ->
    clause_file_copy:send(Handle, Socket, Offset, Length, [{chunk_size, ChunkSize}]).

-spec ipread_s32bu_p32bu(file:fd(), integer(), non_neg_integer() | infinity) -> {ok, tuple()} | eof | error().
ipread_s32bu_p32bu(Handle, Offset, MaxSize) -> file:ipread_s32bu_p32bu_int(Handle, Offset, MaxSize).

-spec read_handle_info(file:fd()) -> info().
read_handle_info(Handle) -> read_handle_info(Handle, []).

-spec read_handle_info(file:fd(), [term()]) -> info().
read_handle_info(?HANDLE(File, _), Options) -> with_times(clause_file:read_handle_info(File), Options).

%% The descriptor's number, as the bytes of a C int.
-spec get_handle(file:fd()) -> binary() | error().
get_handle(?HANDLE(File, _)) ->
    case clause_file:descriptor(File) of
        {ok, Number} -> <<Number:32/native>>;
        Error -> Error
    end.

%% Whether this is a pipe, a socket or a device, on which a call may block for ever.
-spec is_stream(file:fd()) -> boolean().
is_stream(?HANDLE(File, _)) -> clause_file:is_stream(File);
is_stream(#file_descriptor{}) -> false.

%%% By name. The functions of `file` also take an atom for a name; those here that change files do not.

-spec read_file(name()) -> {ok, binary()} | error().
read_file(Name) -> clause_file:read_file(Name).

-spec write_file(name(), iodata()) -> ok | error().
write_file(Name, _Bytes) when is_atom(Name) -> {error, badarg};
write_file(Name, Bytes) -> clause_file:write_file(Name, Bytes, [write]).

-spec delete(name()) -> ok | error().
delete(Name) when is_atom(Name) -> {error, badarg};
delete(Name) -> clause_file:delete(Name).

-spec rename(name(), name()) -> ok | error().
rename(Name, NewName) when is_atom(Name); is_atom(NewName) -> {error, badarg};
rename(Name, NewName) -> clause_file:rename(Name, NewName).

-spec make_dir(name()) -> ok | error().
make_dir(Name) when is_atom(Name) -> {error, badarg};
make_dir(Name) -> clause_file:make_dir(Name).

-spec del_dir(name()) -> ok | error().
del_dir(Name) when is_atom(Name) -> {error, badarg};
del_dir(Name) -> clause_file:del_dir(Name).

-spec make_link(name(), name()) -> ok | error().
make_link(Name, NewName) when is_atom(Name); is_atom(NewName) -> {error, badarg};
make_link(Name, NewName) -> clause_file:make_link(Name, NewName).

-spec make_symlink(name(), name()) -> ok | error().
make_symlink(Target, NewName) when is_atom(Target); is_atom(NewName) -> {error, badarg};
make_symlink(Target, NewName) -> clause_file:make_symlink(Target, NewName).

-spec list_dir(name()) -> {ok, [string()]} | error().
list_dir(Name) ->
    case list_dir_all(Name) of
        {ok, Names} -> without_undecodable([Entry || Entry <- Names, is_binary(Entry)], Names, Name);
        Error -> Error
    end.

%% The last letter of erl's flag +fnu or +fna says what to do about these.
without_undecodable([], Names, _Folder) ->
    {ok, Names};
without_undecodable([First | _] = Undecodable, Names, Folder) ->
    case lists:last(atom_to_list(clause_flags:emulator(fn))) of
        $e ->
            {error, {no_translation, First}};
        $i ->
            {ok, Names -- Undecodable};
        _ ->
            Format = "Skipped the file name ~p in ~tp, which is not UTF-8",
            lists:foreach(fun(Entry) -> logger:warning(Format, [Entry, Folder]) end, Undecodable),
            {ok, Names -- Undecodable}
    end.

-spec list_dir_all(name()) -> {ok, [file:filename_all()]} | error().
list_dir_all(Name) ->
    case clause_file:list_dir(Name) of
        {ok, Names} -> {ok, [decode(Entry) || Entry <- Names]};
        Error -> Error
    end.

-spec read_link(name()) -> {ok, string()} | error().
read_link(Name) ->
    case read_link_all(Name) of
        {ok, Target} when is_binary(Target) -> {error, einval};
        Result -> Result
    end.

-spec read_link_all(name()) -> {ok, file:filename_all()} | error().
read_link_all(Name) -> decode_result(clause_file:read_link(Name)).

-spec get_cwd() -> {ok, file:filename_all()} | error().
get_cwd() -> decode_result(clause_file:get_cwd()).

-spec get_cwd(term()) -> error().
get_cwd([_Letter, $:]) -> {error, enotsup};
get_cwd(_) -> {error, badarg}.

-spec set_cwd(name()) -> ok | error().
set_cwd(Name) ->
    case is_binary(Name) andalso is_binary(decode(Name)) of
        true -> {error, no_translation};
        false -> clause_file:set_cwd(Name)
    end.

-spec altname(name()) -> {error, enotsup}.
altname(_) -> {error, enotsup}.

decode_result({ok, Bytes}) -> {ok, decode(Bytes)};
decode_result(Error) -> Error.

%% A name that is not UTF-8 stays a binary.
decode(Bytes) ->
    case unicode:characters_to_list(Bytes, file:native_name_encoding()) of
        Chars when is_list(Chars) -> Chars;
        _ -> Bytes
    end.

%%% File information

-spec read_file_info(name()) -> info().
read_file_info(Name) -> read_file_info(Name, []).

-spec read_file_info(name(), [term()]) -> info().
read_file_info(Name, Options) -> with_times(clause_file:read_info(Name, true), Options).

-spec read_link_info(name()) -> info().
read_link_info(Name) -> read_link_info(Name, []).

-spec read_link_info(name(), [term()]) -> info().
read_link_info(Name, Options) -> with_times(clause_file:read_info(Name, false), Options).

with_times({ok, #file_info{atime = Accessed, mtime = Modified, ctime = Changed} = Info}, Options) ->
    try
        Scale = time_scale(Options),
        %% Finding a local time costs more than the rest together, and the three are often the same.
        Time = from_posix(Modified, Scale),
        Convert = fun(Seconds) when Seconds =:= Modified -> Time;
                     (Seconds) -> from_posix(Seconds, Scale)
                  end,
        {ok, Info#file_info{atime = Convert(Accessed), mtime = Time, ctime = Convert(Changed)}}
    catch
        error:_ -> {error, badarg}
    end;
with_times(Error, _) ->
    Error.

-spec write_file_info(name(), file:file_info()) -> ok | error().
write_file_info(Name, Info) -> write_file_info(Name, Info, []).

-spec write_file_info(name(), file:file_info(), [term()]) -> ok | error().
write_file_info(Name, #file_info{uid = User, gid = Group, mode = Mode} = Info, Options) ->
    try
        Scale = time_scale(Options),
        Accessed = to_posix(Info#file_info.atime, Scale, os:system_time(second)),
        Modified = to_posix(Info#file_info.mtime, Scale, Accessed),
        _ = to_posix(Info#file_info.ctime, Scale, Modified),
        clause_file:write_info(Name, User, Group, Mode, Accessed, Modified)
    catch
        error:_ -> {error, badarg}
    end.

time_scale([{time, Scale} | _]) -> Scale;
time_scale([_ | Rest]) -> time_scale(Rest);
time_scale([]) -> local.

from_posix(Seconds, posix) -> Seconds;
from_posix(Seconds, universal) -> erlang:posixtime_to_universaltime(Seconds);
from_posix(Seconds, local) -> erlang:universaltime_to_localtime(from_posix(Seconds, universal)).

to_posix(undefined, _, Default) -> Default;
to_posix(Seconds, posix, _) when is_integer(Seconds) -> Seconds;
to_posix(Time, universal, _) -> erlang:universaltime_to_posixtime(Time);
to_posix(Time, local, _) -> erlang:universaltime_to_posixtime(erlang:localtime_to_universaltime(Time)).
