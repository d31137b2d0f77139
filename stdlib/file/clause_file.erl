%% stdlib/file/clause_file.erl: declares the builtins of vm/files, on which prim_file stands.
%%
%% A name is any that the module file takes, and may lie in the packed tree. Names come back as bytes, and times as
%% seconds since 1970. A file may be used only by the process that opened it, and is closed when that process ends.
-module(clause_file).

-export([read_file/1, write_file/3, copy/4, delete/1, make_dir/1, del_dir/1, rename/2, make_link/2, make_symlink/2,
         list_dir/1, read_link/1, get_cwd/0, set_cwd/1, read_info/2, write_info/6]).
-export([open/2, open_in_memory/2, standard_input/0, close/1, read/2, read_some/2, read_line/1, pread/3, write/2,
         pwrite/3, seek/3, truncate/1, sync/2, advise/4, allocate/3, read_handle_info/1, descriptor/1, is_stream/1]).

-type name() :: file:name_all().
-type file() :: reference().
-type error() :: {error, file:posix() | badarg}.
-type data() :: {ok, binary()} | eof | error().

-spec read_file(name()) -> {ok, binary()} | error().
read_file(_Name) -> erlang:nif_error(undefined).

-spec write_file(name(), iodata(), Modes :: [term()]) -> ok | error().
write_file(_Name, _Bytes, _Modes) -> erlang:nif_error(undefined).

%% The modes are the destination's. An atom for the length means all that there is.
-spec copy(name(), name(), Modes :: [term()], non_neg_integer() | atom()) -> {ok, non_neg_integer()} | error().
copy(_Source, _Destination, _Modes, _Length) -> erlang:nif_error(undefined).

-spec delete(name()) -> ok | error().
delete(_Name) -> erlang:nif_error(undefined).

-spec make_dir(name()) -> ok | error().
make_dir(_Name) -> erlang:nif_error(undefined).

-spec del_dir(name()) -> ok | error().
del_dir(_Name) -> erlang:nif_error(undefined).

-spec rename(name(), name()) -> ok | error().
rename(_Name, _NewName) -> erlang:nif_error(undefined).

-spec make_link(name(), name()) -> ok | error().
make_link(_Name, _NewName) -> erlang:nif_error(undefined).

-spec make_symlink(name(), name()) -> ok | error().
make_symlink(_Target, _NewName) -> erlang:nif_error(undefined).

-spec list_dir(name()) -> {ok, [binary()]} | error().
list_dir(_Name) -> erlang:nif_error(undefined).

-spec read_link(name()) -> {ok, binary()} | error().
read_link(_Name) -> erlang:nif_error(undefined).

-spec get_cwd() -> {ok, binary()} | error().
get_cwd() -> erlang:nif_error(undefined).

-spec set_cwd(name()) -> ok | error().
set_cwd(_Name) -> erlang:nif_error(undefined).

-spec read_info(name(), FollowLinks :: boolean()) -> {ok, file:file_info()} | error().
read_info(_Name, _FollowLinks) -> erlang:nif_error(undefined).

-spec write_info(name(), Setting, Setting, Setting, integer(), integer()) -> ok | error()
              when Setting :: integer() | undefined.
write_info(_Name, _User, _Group, _Mode, _Accessed, _Modified) -> erlang:nif_error(undefined).

-spec open(name(), [term()]) -> {ok, file()} | error().
open(_Name, _Modes) -> erlang:nif_error(undefined).

-spec open_in_memory(iodata(), [term()]) -> {ok, file()} | error().
open_in_memory(_Contents, _Modes) -> erlang:nif_error(undefined).

-spec standard_input() -> file().
standard_input() -> erlang:nif_error(undefined).

-spec close(file()) -> ok | error().
close(_File) -> erlang:nif_error(undefined).

-spec read(file(), non_neg_integer()) -> data().
read(_File, _Size) -> erlang:nif_error(undefined).

%% What one read gives, which may be less or more than is wanted.
-spec read_some(file(), pos_integer()) -> data().
read_some(_File, _Wanted) -> erlang:nif_error(undefined).

-spec read_line(file()) -> data().
read_line(_File) -> erlang:nif_error(undefined).

-spec pread(file(), integer(), non_neg_integer()) -> data().
pread(_File, _Offset, _Size) -> erlang:nif_error(undefined).

-spec write(file(), iodata()) -> ok | error().
write(_File, _Bytes) -> erlang:nif_error(undefined).

-spec pwrite(file(), integer(), iodata()) -> ok | error().
pwrite(_File, _Offset, _Bytes) -> erlang:nif_error(undefined).

-spec seek(file(), bof | cur | eof, integer()) -> {ok, non_neg_integer()} | error().
seek(_File, _Origin, _Offset) -> erlang:nif_error(undefined).

-spec truncate(file()) -> ok | error().
truncate(_File) -> erlang:nif_error(undefined).

-spec sync(file(), DataOnly :: boolean()) -> ok | error().
sync(_File, _DataOnly) -> erlang:nif_error(undefined).

-spec advise(file(), integer(), integer(), atom()) -> ok | error().
advise(_File, _Offset, _Length, _Advice) -> erlang:nif_error(undefined).

-spec allocate(file(), integer(), integer()) -> ok | error().
allocate(_File, _Offset, _Length) -> erlang:nif_error(undefined).

-spec read_handle_info(file()) -> {ok, file:file_info()} | error().
read_handle_info(_File) -> erlang:nif_error(undefined).

-spec descriptor(file()) -> {ok, non_neg_integer()} | error().
descriptor(_File) -> erlang:nif_error(undefined).

-spec is_stream(file()) -> boolean().
is_stream(_File) -> erlang:nif_error(undefined).
