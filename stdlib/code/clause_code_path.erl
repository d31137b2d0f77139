%% stdlib/code/clause_code_path.erl: the code path, which vm/code/code_path.h keeps: changing it, and finding things
%% along it. Its builtins take and give names as binaries.
-module(clause_code_path).

-export([path/0, reset/2, change/1, checked_folder/1, normal_name/1, is_code_of/2]).
-export([application_folder/1, subfolder/2, find_module/1, find_file/1, modules_in/1, to_name/1, to_bytes/1]).
-export([root/0, current/0, replace/1, initial/2, set_mode/1, source_of/1, search/1, stands_for/1, loaded_from/1]).
-export([read/1, list/1, existing_folder/1, mount/2, unmount_all/0, ask_boot_server/1]).
-export([set_cached/2, forget_listings/0]).

-type path() :: [string()].
-type name() :: atom() | string().
-type mode() :: interactive | embedded.
-type change() :: {{add, first | last} | set | {replace, name()}, path(), cache | nocache} | {delete, [name()]}.

-spec path() -> path().
path() -> [to_name(Folder) || Folder <- ?MODULE:current()].

%% For the boot, which has these folders from its script.
-spec reset(path(), mode()) -> ok.
reset(BootFolders, Mode) -> ?MODULE:replace(?MODULE:initial([to_bytes(Folder) || Folder <- BootFolders], Mode)).

%% Only the code server calls this. The folders have been checked.
-spec change(change()) -> boolean().
change({delete, Targets}) ->
    Path = path(),
    Remaining = lists:foldl(fun delete/2, Path, Targets),
    ok = ?MODULE:replace(lists:map(fun to_bytes/1, Remaining)),
    Remaining =/= Path;
change({How, Folders, Cache}) ->
    ok = ?MODULE:set_cached(lists:map(fun to_bytes/1, Folders), Cache =:= cache),
    ok = ?MODULE:replace(lists:map(fun to_bytes/1, insert(How, Folders, path()))),
    true.

insert({add, first}, Folders, Path) ->
    lists:foldl(fun(Folder, Acc) -> [Folder | lists:delete(Folder, Acc)] end, Path, Folders);
insert({add, last}, Folders, Path) ->
    lists:uniq(Path ++ Folders);
insert(set, Folders, _Path) ->
    Folders;
insert({replace, Name}, [Folder], Path) ->
    case lists:splitwith(fun(Other) -> not is_code_of(Name, Other) end, Path) of
        {Before, [_ | After]} -> Before ++ [Folder | After];
        {_, []} -> Path ++ [Folder]
    end.

%% The target is a folder, or the name of an application.
delete(Target, [Target | Path]) ->
    Path;
delete(Target, [Folder | Path]) ->
    case is_code_of(Target, Folder) of
        true -> Path;
        false -> [Folder | delete(Target, Path)]
    end;
delete(_Target, []) ->
    [].

%% An application's code is in NAME/ebin or NAME-VERSION/ebin, and a version may be any text.
-spec is_code_of(name(), string()) -> boolean().
is_code_of(Name, Folder) when is_atom(Name) ->
    is_code_of(atom_to_list(Name), Folder);
is_code_of(Name, Folder) when Folder =:= "ebin"; Folder =:= "./ebin" ->
    is_code_of(Name, filename:absname(Folder));
is_code_of(Name, Folder) ->
    case lists:reverse(Folder, []) of
        "nibe/" ++ Parent -> is_named(Name, last_part(Parent, []));
        Reversed -> lists:member($/, Folder) andalso is_named(Name, last_part(Reversed, []))
    end.

last_part([Character | Reversed], Part) when Character =/= $/ -> last_part(Reversed, [Character | Part]);
last_part(_, Part) -> Part.

is_named([Character | Name], [Character | Base]) -> is_named(Name, Base);
is_named([], [$- | _]) -> true;
is_named(Name, Base) -> Name =:= [] andalso Base =:= [].

%% Where the application would lie if it were in no archive.
-spec application_folder(name()) -> string() | {error, bad_name}.
application_folder(Name) ->
    case home(Name) of
        {error, _} = Error -> Error;
        Folder -> outside_archive(Folder)
    end.

%% Some of an archived application's folders, such as priv, may lie beside the archive.
-spec subfolder(name(), atom()) -> string() | {error, bad_name}.
subfolder(Name, Subfolder) ->
    case home(Name) of
        {error, _} = Error ->
            Error;
        Folder ->
            Inside = filename:join(Folder, Subfolder),
            Outside = filename:join(outside_archive(Folder), Subfolder),
            case Inside =:= Outside orelse ?MODULE:list(to_bytes(Inside)) =/= none of
                true -> Inside;
                false -> Outside
            end
    end.

home(Name) ->
    case lists:search(fun(Folder) -> is_code_of(Name, to_name(Folder)) end, ?MODULE:current()) of
        {value, Bytes} -> without_ebin(to_name(Bytes));
        false -> {error, bad_name}
    end.

%% As in OTP, only the shortest of relative names are made absolute.
without_ebin(Folder) ->
    case lists:reverse(filename:split(Folder)) of
        ["ebin", _, _ | _] -> filename:dirname(Folder);
        ["ebin" | _] -> filename:dirname(filename:absname(Folder));
        _ -> Folder
    end.

outside_archive(Folder) ->
    Parent = filename:dirname(Folder),
    case filename:extension(Parent) of
        ".ez" -> filename:rootname(Parent);
        _ -> Folder
    end.

-spec normal_name(file:name_all()) -> file:filename_all().
normal_name(Folder) -> filename:join([filename:flatten(Folder)]).

-spec checked_folder(term()) -> {ok, string()} | error.
checked_folder(Folder) ->
    try ?MODULE:existing_folder(to_bytes([_ | _] = normal_name(Folder))) of
        none -> error;
        Found -> {ok, to_name(Found)}
    catch
        error:_ -> error
    end.

-spec find_module(module()) -> packed | {file, string()} | none.
find_module(Module) ->
    case ?MODULE:source_of(Module) of
        File when is_binary(File) -> {file, to_name(File)};
        Other -> Other
    end.

-spec find_file(string()) -> string() | non_existing.
find_file(Name) ->
    case ?MODULE:search(to_bytes(Name)) of
        none -> non_existing;
        File -> to_name(File)
    end.

-spec modules_in(string()) -> [{Name :: string(), File :: string()}].
modules_in(Folder) ->
    case erl_prim_loader:list_dir(Folder) of
        {ok, Names} ->
            [{filename:rootname(Name), filename:append(Folder, Name)} || Name <- Names, lists:suffix(".beam", Name)];
        error ->
            []
    end.

%% A name that is not in the system's encoding is taken byte by byte.
-spec to_name(binary()) -> string().
to_name(Bytes) ->
    case unicode:characters_to_list(Bytes, file:native_name_encoding()) of
        Name when is_list(Name) -> Name;
        _ -> binary_to_list(Bytes)
    end.

-spec to_bytes(file:filename_all()) -> binary().
to_bytes(Name) when is_binary(Name) ->
    Name;
to_bytes(Name) ->
    case file:native_name_encoding() of
        utf8 -> <<_/binary>> = unicode:characters_to_binary(Name, unicode);
        latin1 -> list_to_binary(Name)
    end.

%%% Builtins

-spec root() -> binary().
root() -> erlang:nif_error(undefined).

-spec current() -> [binary()].
current() -> erlang:nif_error(undefined).

-spec replace([binary()]) -> ok.
replace(_Path) -> erlang:nif_error(undefined).

%% See vm/code/folder_cache.h.
-spec set_cached([binary()], boolean()) -> ok.
set_cached(_Folders, _IsCached) -> erlang:nif_error(undefined).

-spec forget_listings() -> ok.
forget_listings() -> erlang:nif_error(undefined).

-spec initial([binary()], mode()) -> [binary()].
initial(_BootFolders, _Mode) -> erlang:nif_error(undefined).

-spec set_mode(mode()) -> ok.
set_mode(_Mode) -> erlang:nif_error(undefined).

-spec source_of(module()) -> binary() | packed | none.
source_of(_Module) -> erlang:nif_error(undefined).

-spec search(binary()) -> binary() | none.
search(_Name) -> erlang:nif_error(undefined).

%% The file that a packed module stands for.
-spec stands_for(module()) -> binary() | preloaded.
stands_for(_Module) -> erlang:nif_error(undefined).

%% Gives `none` for a module that the code server has loaded from a file or a binary.
-spec loaded_from(module()) -> binary() | packed | none.
loaded_from(_Module) -> erlang:nif_error(undefined).

%% These two see disks and zip archives, and not the packed tree.
-spec read(binary()) -> binary() | none.
read(_File) -> erlang:nif_error(undefined).

-spec list(binary()) -> [binary()] | none.
list(_Folder) -> erlang:nif_error(undefined).

%% The folder itself or, under `-code_path_choice relaxed`, its like in an archive.
-spec existing_folder(binary()) -> binary() | none.
existing_folder(_Folder) -> erlang:nif_error(undefined).

%% Has the path count as a folder with the contents of the zip archive.
-spec mount(binary(), binary()) -> ok | error.
mount(_Path, _Zip) -> erlang:nif_error(undefined).

-spec unmount_all() -> ok.
unmount_all() -> erlang:nif_error(undefined).

%% Gives `none` without the flag `-loader inet`.
-spec ask_boot_server(term()) -> {ok, term()} | {error, term()} | none.
ask_boot_server(_Request) -> erlang:nif_error(undefined).
