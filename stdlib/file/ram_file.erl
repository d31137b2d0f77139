%% stdlib/file/ram_file.erl: files in memory, which file:open/2 makes for the mode `ram`. Each wraps a raw file that
%% can always be read, for the sake of get_file/1.
-module(ram_file).

-export([open/2, close/1, get_file/1, get_size/1, read/2, read_line/1, write/2, pread/2, pread/3, pwrite/2, pwrite/3,
         position/2, truncate/1, sync/1, datasync/1, advise/4, allocate/3, copy/3, ipread_s32bu_p32bu/3,
         read_handle_info/2]).

-include_lib("kernel/include/file.hrl").

-define(HANDLE(Raw, Access), #file_descriptor{module = ?MODULE, data = {Raw, Access}}).

-type error() :: {error, term()}.
-type data() :: {ok, binary() | [byte()]} | eof | error().

-spec open(iodata(), [term()]) -> {ok, file:fd()} | error().
open(Contents, Modes) ->
    case [Mode || Mode <- Modes, not lists:member(Mode, [ram, read, write, binary])] of
        [] -> wrap(prim_file:wrap(clause_file:open_in_memory(Contents, [read | Modes]), Modes), Modes);
        [_ | _] -> {error, badarg}
    end.

wrap({ok, Raw}, Modes) -> {ok, ?HANDLE(Raw, access(lists:member(read, Modes), lists:member(write, Modes)))};
wrap(Error, _) -> Error.

access(true, true) -> read_write;
access(false, true) -> write;
access(_, false) -> read.

-spec close(file:fd()) -> ok.
close(?HANDLE(Raw, _)) ->
    _ = file:close(Raw),
    ok.

-spec get_file(file:fd()) -> data().
get_file(?HANDLE(Raw, _) = Handle) ->
    case get_size(Handle) of
        {ok, 0} -> file:read(Raw, 0);
        {ok, Size} -> file:pread(Raw, 0, Size);
        Error -> Error
    end.

-spec get_size(file:fd()) -> {ok, non_neg_integer()} | error().
get_size(?HANDLE(Raw, _)) ->
    case file:read_file_info(Raw, [{time, posix}]) of
        {ok, #file_info{size = Size}} -> {ok, Size};
        Error -> Error
    end.

-spec read(file:fd(), non_neg_integer()) -> data().
read(?HANDLE(_, write), _) -> {error, ebadf};
read(?HANDLE(Raw, _), Size) -> file:read(Raw, Size).

-spec read_line(file:fd()) -> data().
read_line(?HANDLE(_, write)) -> {error, ebadf};
read_line(?HANDLE(Raw, _)) -> file:read_line(Raw).

-spec pread(file:fd(), integer(), non_neg_integer()) -> data().
pread(?HANDLE(_, write), _, _) -> {error, ebadf};
pread(?HANDLE(Raw, _), Offset, 0) when is_integer(Offset), Offset >= 0 -> file:read(Raw, 0);
pread(?HANDLE(Raw, _), Offset, Size) -> file:pread(Raw, Offset, Size).

-spec pread(file:fd(), [{integer(), non_neg_integer()}]) -> {ok, [binary() | [byte()] | eof]} | error().
pread(Handle, Parts) -> file:pread_each(Handle, Parts).

-spec write(file:fd(), iodata()) -> ok | error().
write(?HANDLE(Raw, _), Bytes) -> file:write(Raw, Bytes).

-spec pwrite(file:fd(), integer(), iodata()) -> ok | error().
pwrite(?HANDLE(Raw, _), Offset, Bytes) -> file:pwrite(Raw, Offset, Bytes).

-spec pwrite(file:fd(), [{integer(), iodata()}]) -> ok | error().
pwrite(Handle, Parts) -> file:pwrite_each(Handle, Parts).

-spec position(file:fd(), file:location()) -> {ok, non_neg_integer()} | error().
position(?HANDLE(Raw, _), Location) -> file:position(Raw, Location).

-spec truncate(file:fd()) -> ok | error().
truncate(?HANDLE(_, read)) -> {error, eacces};
truncate(?HANDLE(Raw, _)) -> file:truncate(Raw).

-spec sync(file:fd()) -> ok | error().
sync(?HANDLE(Raw, _)) -> file:sync(Raw).

-spec datasync(file:fd()) -> ok | error().
datasync(?HANDLE(Raw, _)) -> file:datasync(Raw).

-spec advise(file:fd(), integer(), integer(), atom()) -> ok | error().
advise(?HANDLE(Raw, _), Offset, Length, Advice) -> file:advise(Raw, Offset, Length, Advice).

%% Memory is taken as it is written, and the size stays as it is.
-spec allocate(file:fd(), non_neg_integer(), non_neg_integer()) -> ok.
allocate(?HANDLE(_, _), _, _) -> ok.

-spec copy(file:fd(), file:fd(), non_neg_integer() | infinity) -> {ok, non_neg_integer()} | error().
copy(Source, Destination, Length) -> file:copy_opened(Source, Destination, Length).

-spec ipread_s32bu_p32bu(file:fd(), integer(), non_neg_integer() | infinity) -> {ok, tuple()} | eof | error().
ipread_s32bu_p32bu(Handle, Offset, MaxSize) -> file:ipread_s32bu_p32bu_int(Handle, Offset, MaxSize).

-spec read_handle_info(file:fd(), [term()]) -> {ok, file:file_info()} | error().
read_handle_info(?HANDLE(Raw, _), Options) -> file:read_file_info(Raw, Options).
