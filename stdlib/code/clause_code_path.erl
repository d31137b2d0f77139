%% stdlib/code/clause_code_path.erl: the code path as a value: changing it, and finding things along it.
-module(clause_code_path).

-export([change/2, checked_folder/1, normal_name/1, application_folder/2, find_module/2, find_file/2, modules_in/1]).

-type path() :: [string()].
-type name() :: atom() | string().
-type change() ::
    {add, first | last, [string()]} | {set, path()} | {delete, [name()]} | {replace, name(), string()}.

%% The folders have been checked, so that this never touches a file.
-spec change(change(), path()) -> {boolean(), path()}.
change({add, first, Folders}, Path) ->
    {true, lists:foldl(fun(Folder, Acc) -> [Folder | lists:delete(Folder, Acc)] end, Path, Folders)};
change({add, last, Folders}, Path) ->
    {true, lists:uniq(Path ++ Folders)};
change({set, Folders}, _Path) ->
    {true, Folders};
change({delete, Targets}, Path) ->
    Remaining = lists:foldl(fun delete/2, Path, Targets),
    {Remaining =/= Path, Remaining};
change({replace, Name, Folder}, Path) ->
    case split_at_application(Name, Path) of
        {Before, [_ | After]} -> {true, Before ++ [Folder | After]};
        {_, []} -> {true, Path ++ [Folder]}
    end.

delete(Name, Path) when is_atom(Name) ->
    case split_at_application(Name, Path) of
        {Before, [_ | After]} -> Before ++ After;
        {_, []} -> delete(atom_to_list(Name), Path)
    end;
delete(Folder, Path) ->
    lists:delete(Folder, Path).

split_at_application(Name, Path) when is_atom(Name) ->
    split_at_application(atom_to_list(Name), Path);
split_at_application(Name, Path) ->
    lists:splitwith(fun(Folder) -> not is_code_of(Name, Folder) end, Path).

%% An application's code is in NAME/ebin or NAME-VERSION/ebin, and a version may be any text.
is_code_of(Name, Folder) ->
    case lists:reverse(filename:split(Folder)) of
        ["ebin", Parent | _] -> is_named(Name, Parent);
        [Last, _ | _] -> is_named(Name, Last);
        _ -> false
    end.

is_named(Name, Base) -> Base =:= Name orelse lists:prefix(Name ++ "-", Base).

-spec application_folder(name(), path()) -> string() | {error, bad_name}.
application_folder(Name, Path) ->
    case split_at_application(Name, Path) of
        {_, [Folder | _]} ->
            case filename:basename(Folder) of
                "ebin" -> filename:absname(filename:dirname(Folder));
                _ -> filename:absname(Folder)
            end;
        {_, []} ->
            {error, bad_name}
    end.

-spec normal_name(file:name_all()) -> file:filename_all().
normal_name(Folder) -> filename:join([filename:flatten(Folder)]).

-spec checked_folder(term()) -> {ok, string()} | error.
checked_folder(Folder) ->
    try normal_name(Folder) of
        Name when is_list(Name) ->
            case filelib:is_dir(Name) of
                true -> {ok, Name};
                false -> error
            end;
        _ ->
            error
    catch
        error:_ -> error
    end.

%% A packed module is found in its own folder, or else after the whole path.
-spec find_module(module(), path()) -> packed | {file, string()} | none.
find_module(Module, Path) ->
    HasOtp = clause_without_otp:has_otp(),
    case clause_code:origin(Module) of
        {Archive, _} when Archive =:= own; not HasOtp ->
            packed;
        none when not HasOtp ->
            none;
        {program, _} ->
            Home = filename:dirname(clause_code:packed_file(Module)),
            find_beam(Module, lists:takewhile(fun(Folder) -> Folder =/= Home end, Path), packed);
        none ->
            find_beam(Module, Path, none)
    end.

find_beam(Module, Path, Otherwise) ->
    Name = atom_to_list(Module) ++ ".beam",
    Root = code:root_dir() ++ "/",
    case lists:member($/, Name) orelse find_file(Name, [Folder || Folder <- Path, not lists:prefix(Root, Folder)]) of
        File when is_list(File) -> {file, File};
        _ -> Otherwise
    end.

-spec find_file(string(), path()) -> string() | non_existing.
find_file(Name, [Folder | Path]) ->
    File = filename:append(Folder, Name),
    case file:read_file_info(File, [raw, {time, posix}]) of
        {ok, _} -> File;
        {error, _} -> find_file(Name, Path)
    end;
find_file(_Name, []) ->
    non_existing.

-spec modules_in(string()) -> [{Name :: string(), File :: string()}].
modules_in(Folder) ->
    case file:list_dir(Folder) of
        {ok, Names} ->
            [{filename:rootname(Name), filename:append(Folder, Name)} || Name <- Names, lists:suffix(".beam", Name)];
        {error, _} ->
            []
    end.
