%% stdlib/file/file.erl: OTP's module file. There is no file server: an operation by name runs in the calling process,
%% so the option `raw` makes no difference to one. An open file is an I/O server or a raw handle.
-module(file).

-export([get_cwd/0, get_cwd/1, set_cwd/1, delete/1, delete/2, rename/2, make_dir/1, del_dir/1, del_dir_r/1,
         list_dir/1, list_dir_all/1, read_link/1, read_link_all/1, make_link/2, make_symlink/2, altname/1,
         read_file/1, read_file/2, write_file/2, write_file/3]).
-export([read_file_info/1, read_file_info/2, read_link_info/1, read_link_info/2, write_file_info/2, write_file_info/3,
         change_mode/2, change_owner/2, change_owner/3, change_group/2, change_time/2, change_time/3,
         raw_read_file_info/1, raw_write_file_info/2]).
-export([open/2, close/1, read/2, read_line/1, write/2, pread/2, pread/3, pwrite/2, pwrite/3, position/2, truncate/1,
         sync/1, datasync/1, advise/4, allocate/3, copy/2, copy/3, sendfile/2, sendfile/5, ipread_s32bu_p32bu/3]).
-export([consult/1, eval/1, eval/2, script/1, script/2, path_open/3, path_consult/2, path_eval/2, path_eval/3,
         path_script/2, path_script/3]).
-export([format_error/1, native_name_encoding/0]).
%% For the modules behind raw handles.
-export([copy_opened/3, ipread_s32bu_p32bu_int/3, pread_each/2, pwrite_each/2]).

-export_type([date_time/0, fd/0, file_info/0, filename/0, filename_all/0, io_device/0, location/0, mode/0, name/0,
              name_all/0, posix/0]).

-include_lib("kernel/include/file.hrl").

-type date_time() :: calendar:datetime().
-type fd() :: #file_descriptor{}.
-type file_info() :: #file_info{}.
-type filename() :: string().
-type filename_all() :: string() | binary().
-type io_device() :: pid() | fd().
-type location() :: integer() | bof | cur | eof | {bof | cur | eof, integer()}.
-type mode() :: atom() | tuple().
-type name() :: atom() | [char() | name()].
-type name_all() :: name() | binary().
-type posix() :: atom().

-type error() :: {error, term()}.
-type data() :: {ok, binary() | string()} | eof | error().
-type info() :: {ok, file_info()} | error().
-type bindings() :: erl_eval:binding_struct().

-define(IS_SERVER(Device), (is_pid(Device) orelse is_atom(Device))).
-define(IS_SIZE(Size), (is_integer(Size) andalso Size >= 0)).

-spec native_name_encoding() -> utf8 | latin1.
native_name_encoding() -> erlang:nif_error(undefined).

-spec format_error(term()) -> io_lib:chars().
format_error({_, ?MODULE, undefined_script}) ->
    "no value returned from script";
format_error({Line, ?MODULE, {Class, Reason, Stack}}) ->
    io_lib:format("~w: evaluation failed with reason ~w:~w and stacktrace ~w", [Line, Class, Reason, Stack]);
format_error({Line, ?MODULE, {Reason, Stack}}) ->
    io_lib:format("~w: evaluation failed with reason ~w and stacktrace ~w", [Line, Reason, Stack]);
format_error({Line, Module, Reason}) ->
    io_lib:format("~w: ~ts", [Line, Module:format_error(Reason)]);
format_error(badarg) -> "bad argument";
format_error(system_limit) -> "a system limit was hit, probably not enough ports";
format_error(terminated) -> "the file server process is terminated";
format_error(Posix) -> erl_posix_msg:message(Posix).

%%% By name

-spec get_cwd() -> {ok, filename_all()} | error().
get_cwd() -> prim_file:get_cwd().

-spec get_cwd(string()) -> error().
get_cwd(Drive) -> prim_file:get_cwd(Drive).

-spec set_cwd(name_all()) -> ok | error().
set_cwd(Name) -> prim_file:set_cwd(Name).

-spec delete(name_all()) -> ok | error().
delete(Name) -> clause_file:delete(Name).

-spec delete(name_all(), [raw]) -> ok | error().
delete(Name, Options) when is_list(Options) -> delete(Name).

-spec rename(name_all(), name_all()) -> ok | error().
rename(Name, NewName) -> clause_file:rename(Name, NewName).

-spec make_dir(name_all()) -> ok | error().
make_dir(Name) -> clause_file:make_dir(Name).

-spec del_dir(name_all()) -> ok | error().
del_dir(Name) -> clause_file:del_dir(Name).

-spec del_dir_r(name_all()) -> ok | error().
del_dir_r(Name) ->
    case read_link_info(Name, [{time, posix}]) of
        {ok, #file_info{type = directory}} ->
            %% Whatever cannot be listed or deleted makes the last step fail.
            _ = [del_dir_r(filename:join(Name, Entry)) || {ok, Entries} <- [list_dir_all(Name)], Entry <- Entries],
            del_dir(Name);
        {ok, _} ->
            delete(Name);
        Error ->
            Error
    end.

-spec list_dir(name_all()) -> {ok, [filename()]} | error().
list_dir(Name) -> prim_file:list_dir(Name).

-spec list_dir_all(name_all()) -> {ok, [filename_all()]} | error().
list_dir_all(Name) -> prim_file:list_dir_all(Name).

-spec read_link(name_all()) -> {ok, filename()} | error().
read_link(Name) -> prim_file:read_link(Name).

-spec read_link_all(name_all()) -> {ok, filename_all()} | error().
read_link_all(Name) -> prim_file:read_link_all(Name).

-spec make_link(name_all(), name_all()) -> ok | error().
make_link(Name, NewName) -> clause_file:make_link(Name, NewName).

-spec make_symlink(name_all(), name_all()) -> ok | error().
make_symlink(Target, NewName) -> clause_file:make_symlink(Target, NewName).

-spec altname(name_all()) -> {error, enotsup}.
altname(Name) -> prim_file:altname(Name).

-spec read_file(name_all()) -> {ok, binary()} | error().
read_file(Name) -> clause_file:read_file(Name).

-spec read_file(name_all(), [raw]) -> {ok, binary()} | error().
read_file(Name, Options) when is_list(Options) -> read_file(Name).

-spec write_file(name_all(), iodata()) -> ok | error().
write_file(Name, Bytes) -> clause_file:write_file(Name, Bytes, [write]).

-spec write_file(name_all(), iodata(), [mode()]) -> ok | error().
write_file(Name, Data, Modes) when is_list(Modes) ->
    case clause_file_copy:are_plain(Modes) of
        true -> clause_file:write_file(Name, Data, [write | Modes]);
        false -> with_bytes(Data, fun(Bytes) -> clause_file_copy:write(Name, Bytes, Modes) end)
    end.

with_bytes(Data, Action) ->
    try iolist_to_binary(Data) of
        Bytes -> Action(Bytes)
    catch
        error:badarg -> {error, badarg}
    end.

%%% File information

-spec read_file_info(name_all() | io_device()) -> info().
read_file_info(File) -> read_file_info(File, []).

-spec read_file_info(name_all() | io_device(), [term()]) -> info().
read_file_info(File, Options) when is_pid(File), is_list(Options) ->
    call(File, {read_handle_info, Options});
read_file_info(#file_descriptor{module = Module} = File, Options) when is_list(Options) ->
    Module:read_handle_info(File, Options);
read_file_info(Name, Options) when is_list(Options) ->
    prim_file:read_file_info(Name, Options).

-spec read_link_info(name_all()) -> info().
read_link_info(Name) -> read_link_info(Name, []).

-spec read_link_info(name_all(), [term()]) -> info().
read_link_info(Name, Options) when is_list(Options) -> prim_file:read_link_info(Name, Options).

-spec write_file_info(name_all(), file_info()) -> ok | error().
write_file_info(Name, #file_info{} = Info) -> write_file_info(Name, Info, []).

-spec write_file_info(name_all(), file_info(), [term()]) -> ok | error().
write_file_info(Name, #file_info{} = Info, Options) when is_list(Options) ->
    prim_file:write_file_info(Name, Info, Options).

-spec raw_read_file_info(name_all()) -> info().
raw_read_file_info(Name) -> read_file_info(Name).

-spec raw_write_file_info(name_all(), file_info()) -> ok | error().
raw_write_file_info(Name, Info) -> write_file_info(Name, Info).

-spec change_mode(name_all(), integer()) -> ok | error().
change_mode(_, Mode) when is_integer(Mode), Mode < 0 -> {error, badarg};
change_mode(Name, Mode) when is_integer(Mode) -> write_file_info(Name, #file_info{mode = Mode}).

-spec change_owner(name_all(), integer()) -> ok | error().
change_owner(Name, User) when is_integer(User) -> write_file_info(Name, #file_info{uid = User}).

-spec change_owner(name_all(), integer(), integer()) -> ok | error().
change_owner(Name, User, Group) when is_integer(User), is_integer(Group) ->
    write_file_info(Name, #file_info{uid = User, gid = Group}).

-spec change_group(name_all(), integer()) -> ok | error().
change_group(Name, Group) when is_integer(Group) -> write_file_info(Name, #file_info{gid = Group}).

-spec change_time(name_all(), date_time()) -> ok | error().
change_time(Name, {{_, _, _}, {_, _, _}} = Modified) -> write_file_info(Name, #file_info{mtime = Modified}).

-spec change_time(name_all(), date_time(), date_time()) -> ok | error().
change_time(Name, {{_, _, _}, {_, _, _}} = Accessed, {{_, _, _}, {_, _, _}} = Modified) ->
    write_file_info(Name, #file_info{atime = Accessed, mtime = Modified}).

%%% Open files

-spec open(name_all() | iodata(), [mode()] | mode()) -> {ok, io_device()} | error().
open(Item, Modes) when is_list(Modes) ->
    case {lists:member(raw, Modes), lists:member(ram, Modes)} of
        {false, false} -> file_io_server:start(self(), Item, Modes);
        {true, false} -> raw_file_io:open(Item, Modes);
        {false, true} -> ram_file:open(Item, Modes);
        {true, true} -> error(badarg, [Item, Modes])
    end;
open(Name, Mode) when Mode =:= read; Mode =:= write -> open(Name, [Mode]);
open(Name, read_write) -> open(Name, [read, write]);
open(Name, {binary, Mode}) when Mode =:= read; Mode =:= write -> open(Name, [binary, Mode]);
open(_, _) -> {error, badarg}.

-spec close(io_device()) -> ok | error().
close(File) ->
    case operate(File, close, []) of
        {error, terminated} -> ok;
        Result -> Result
    end.

-spec read(io_device() | atom(), non_neg_integer()) -> data().
read(File, Size) when ?IS_SERVER(File), ?IS_SIZE(Size) -> tag_data(io:request(File, {get_chars, latin1, '', Size}));
read(#file_descriptor{module = Module} = File, Size) when ?IS_SIZE(Size) -> Module:read(File, Size);
read(_, _) -> {error, badarg}.

-spec read_line(io_device() | atom()) -> data().
read_line(File) when ?IS_SERVER(File) -> tag_data(io:request(File, {get_line, latin1, ''}));
read_line(#file_descriptor{module = Module} = File) -> Module:read_line(File);
read_line(_) -> {error, badarg}.

tag_data(Data) when is_binary(Data); is_list(Data) -> {ok, Data};
tag_data(Other) -> Other.

-spec write(io_device() | atom(), iodata()) -> ok | error().
write(File, Data) when ?IS_SERVER(File) ->
    with_bytes(Data, fun(Bytes) -> io:request(File, {put_chars, latin1, Bytes}) end);
write(#file_descriptor{module = Module} = File, Data) ->
    Module:write(File, Data);
write(_, _) ->
    {error, badarg}.

-spec pread(io_device(), location(), non_neg_integer()) -> data().
pread(File, Location, Size) when ?IS_SIZE(Size) -> operate(File, pread, [Location, Size]);
pread(_, _, _) -> {error, badarg}.

-spec pread(io_device(), [{location(), non_neg_integer()}]) -> {ok, [binary() | string() | eof]} | error().
pread(File, Parts) when is_pid(File), is_list(Parts) -> pread_each(File, Parts);
pread(#file_descriptor{module = Module} = File, Parts) when is_list(Parts) -> Module:pread(File, Parts);
pread(_, _) -> {error, badarg}.

-spec pread_each(io_device(), [{location(), non_neg_integer()}]) -> {ok, [binary() | string() | eof]} | error().
pread_each(File, Parts) -> pread_each(File, Parts, []).

pread_each(File, [{Location, Size} | Parts], Results) ->
    case pread(File, Location, Size) of
        {ok, Data} -> pread_each(File, Parts, [Data | Results]);
        eof -> pread_each(File, Parts, [eof | Results]);
        Error -> Error
    end;
pread_each(_, [], Results) -> {ok, lists:reverse(Results)};
pread_each(_, _, _) -> {error, badarg}.

-spec pwrite(io_device(), location(), iodata()) -> ok | error().
pwrite(File, Location, Data) -> operate(File, pwrite, [Location, Data]).

-spec pwrite(io_device(), [{location(), iodata()}]) -> ok | error().
pwrite(File, Parts) when is_pid(File), is_list(Parts) -> pwrite_each(File, Parts);
pwrite(#file_descriptor{module = Module} = File, Parts) when is_list(Parts) -> Module:pwrite(File, Parts);
pwrite(_, _) -> {error, badarg}.

-spec pwrite_each(io_device(), [{location(), iodata()}]) -> ok | error().
pwrite_each(File, Parts) -> pwrite_each(File, Parts, 0).

pwrite_each(File, [{Location, Data} | Parts], Written) ->
    case pwrite(File, Location, Data) of
        ok -> pwrite_each(File, Parts, Written + 1);
        {error, Reason} -> {error, {Written, Reason}}
    end;
pwrite_each(_, [], _) -> ok;
pwrite_each(_, _, _) -> {error, badarg}.

-spec position(io_device(), location()) -> {ok, non_neg_integer()} | error().
position(File, Location) -> operate(File, position, [Location]).

-spec truncate(io_device()) -> ok | error().
truncate(File) -> operate(File, truncate, []).

-spec sync(io_device()) -> ok | error().
sync(File) -> operate(File, sync, []).

-spec datasync(io_device()) -> ok | error().
datasync(File) -> operate(File, datasync, []).

-spec advise(io_device(), integer(), integer(), atom()) -> ok | error().
advise(File, Offset, Length, Advice) -> operate(File, advise, [Offset, Length, Advice]).

-spec allocate(io_device(), non_neg_integer(), non_neg_integer()) -> ok | error().
allocate(File, Offset, Length) -> operate(File, allocate, [Offset, Length]).

operate(#file_descriptor{module = Module} = File, Operation, Arguments) -> apply(Module, Operation, [File | Arguments]);
operate(File, Operation, []) when is_pid(File) -> call(File, Operation);
operate(File, Operation, Arguments) when is_pid(File) -> call(File, list_to_tuple([Operation | Arguments]));
operate(_, _, _) -> {error, badarg}.

call(Server, Request) ->
    Monitor = monitor(process, Server),
    Server ! {file_request, self(), Monitor, Request},
    receive
        {file_reply, Monitor, Reply} ->
            demonitor(Monitor, [flush]),
            Reply;
        {'DOWN', Monitor, process, _, _} ->
            {error, terminated}
    end.

%% For dets: reads a size and a pointer, and then what they describe.
-spec ipread_s32bu_p32bu(io_device(), location(), non_neg_integer() | infinity) -> {ok, tuple()} | eof | error().
ipread_s32bu_p32bu(File, Location, MaxSize) -> ipread_s32bu_p32bu_int(File, Location, MaxSize).

-spec ipread_s32bu_p32bu_int(io_device(), location(), non_neg_integer() | infinity) -> {ok, tuple()} | eof | error().
ipread_s32bu_p32bu_int(_, _, MaxSize) when is_integer(MaxSize), MaxSize >= 1 bsl 31 ->
    {error, einval};
ipread_s32bu_p32bu_int(File, Location, MaxSize) when ?IS_SIZE(MaxSize); is_atom(MaxSize) ->
    case pread(File, Location, 8) of
        {ok, Header} -> read_indirect(File, iolist_to_binary(Header), min(MaxSize, (1 bsl 31) - 1));
        Other -> Other
    end;
ipread_s32bu_p32bu_int(_, _, _) ->
    {error, badarg}.

read_indirect(_, <<0:32, Pointer:32>>, _) ->
    {ok, {0, Pointer, eof}};
read_indirect(File, <<Size:32, Pointer:32>>, MaxSize) when Size =< MaxSize ->
    case pread(File, Pointer, Size) of
        {ok, Data} -> {ok, {Size, Pointer, Data}};
        eof -> {ok, {Size, Pointer, eof}};
        Error -> Error
    end;
read_indirect(_, _, _) ->
    eof.

%%% Copying

-spec copy(End, End) -> {ok, non_neg_integer()} | error() when End :: clause_file_copy:endpoint().
copy(Source, Destination) -> copy(Source, Destination, infinity).

-spec copy(End, End, non_neg_integer() | infinity) -> {ok, non_neg_integer()} | error()
              when End :: clause_file_copy:endpoint().
copy(Source, Destination, Length) when ?IS_SIZE(Length); is_atom(Length) ->
    clause_file_copy:copy(Source, Destination, Length);
copy(_, _, _) ->
    {error, badarg}.

-spec copy_opened(io_device(), io_device(), non_neg_integer() | infinity) -> {ok, non_neg_integer()} | error().
copy_opened(Source, Destination, Length) -> copy(Source, Destination, Length).

-spec sendfile(name_all(), term()) -> {ok, non_neg_integer()} | error().
sendfile(Name, Socket) ->
    clause_file_copy:with_open(Name, [read, raw, binary], fun(File) -> sendfile(File, Socket, 0, 0, []) end).

-spec sendfile(fd(), term(), non_neg_integer(), non_neg_integer(), [term()]) -> {ok, non_neg_integer()} | error().
sendfile(#file_descriptor{} = File, Socket, Offset, Length, Options)
  when is_integer(Offset), is_integer(Length), is_list(Options) ->
    clause_file_copy:send(File, Socket, Offset, Length, Options);
sendfile(_, _, _, _, _) ->
    {error, badarg}.

%%% Files of terms and expressions

-spec consult(name_all()) -> {ok, [term()]} | error().
consult(Name) -> clause_file_terms:read(open(Name, [read]), terms).

-spec eval(name_all()) -> ok | error().
eval(Name) -> eval(Name, erl_eval:new_bindings()).

-spec eval(name_all(), bindings()) -> ok | error().
eval(Name, Bindings) -> clause_file_terms:read(open(Name, [read]), {effects, Bindings}).

-spec script(name_all()) -> {ok, term()} | error().
script(Name) -> script(Name, erl_eval:new_bindings()).

-spec script(name_all(), bindings()) -> {ok, term()} | error().
script(Name, Bindings) -> clause_file_terms:read(open(Name, [read]), {value, Bindings}).

-spec path_consult([name_all()], name_all()) -> {ok, [term()], filename_all()} | error().
path_consult(Path, Name) -> clause_file_terms:read(path_open(Path, Name, [read]), terms).

-spec path_eval([name_all()], name_all()) -> {ok, filename_all()} | error().
path_eval(Path, Name) -> path_eval(Path, Name, erl_eval:new_bindings()).

-spec path_eval([name_all()], name_all(), bindings()) -> {ok, filename_all()} | error().
path_eval(Path, Name, Bindings) -> clause_file_terms:read(path_open(Path, Name, [read]), {effects, Bindings}).

-spec path_script([name_all()], name_all()) -> {ok, term(), filename_all()} | error().
path_script(Path, Name) -> path_script(Path, Name, erl_eval:new_bindings()).

-spec path_script([name_all()], name_all(), bindings()) -> {ok, term(), filename_all()} | error().
path_script(Path, Name, Bindings) -> clause_file_terms:read(path_open(Path, Name, [read]), {value, Bindings}).

-spec path_open([name_all()], name_all(), [mode()]) -> {ok, io_device(), filename_all()} | error().
path_open(Path, Name, Modes) ->
    try filename:pathtype(filename:flatten(Name)) of
        relative -> open_first(Path, filename:flatten(Name), Modes);
        _ -> with_name(open(Name, Modes), Name)
    catch
        error:_ -> {error, badarg}
    end.

within(".", Name) -> Name;
within(Folder, Name) -> filename:join(Folder, Name).

%% A bad folder matters only if the search gets that far.
open_first([Folder | Path], Name, Modes) ->
    try within(filename:flatten(Folder), Name) of
        File ->
            case open(File, Modes) of
                {error, Reason} when Reason =:= enoent; Reason =:= enotdir -> open_first(Path, Name, Modes);
                Result -> with_name(Result, File)
            end
    catch
        error:_ -> {error, badarg}
    end;
open_first([], _, _) ->
    {error, enoent}.

with_name({ok, File}, Name) -> {ok, File, Name};
with_name(Error, _) -> Error.
