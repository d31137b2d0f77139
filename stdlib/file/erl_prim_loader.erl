%% stdlib/file/erl_prim_loader.erl: how OTP's libraries read files that may lie in an archive: an .ez file, or the
%% escript that is running. Every file operation here sees the packed tree too. Under `-loader inet`, all other files
%% are those of a boot server.
-module(erl_prim_loader).

-export([get_file/1, read_file/1, list_dir/1, read_file_info/1, read_link_info/1, get_cwd/0, get_cwd/1]).
-export([get_path/0, set_path/1, is_basename/1, set_primary_archive/4, purge_archive_cache/0]).
-export([get_modules/2, get_modules/3]).
-export([prim_init/0, prim_get_file/2, prim_read_file/2, prim_list_dir/2, prim_read_file_info/3, prim_get_cwd/2]).

-include_lib("kernel/include/file.hrl").

-type result(Value) :: {ok, Value} | {error, term()}.
-type module_reader() :: fun((module(), file:filename_all(), binary()) -> result(term())).

%% A name without a folder is looked for along the path too.
-spec get_file(file:name_all()) -> {ok, binary(), file:filename_all()} | error.
get_file(Name) when is_atom(Name) ->
    get_file(atom_to_list(Name));
get_file(Name) when is_list(Name); is_binary(Name) ->
    case first_file([Name]) of
        error -> first_file([filename:join(Folder, Name) || is_basename(Name), Folder <- element(2, get_path())]);
        Found -> Found
    end;
get_file(_) ->
    error.

first_file([Name | Others]) ->
    case read_file(Name) of
        {ok, Contents} -> {ok, Contents, Name};
        error -> first_file(Others)
    end;
first_file([]) ->
    error.

-spec read_file(file:name_all()) -> {ok, binary()} | error.
read_file(Name) -> without_reason(here_or_on_server(read_file, Name)).

-spec list_dir(file:name_all()) -> {ok, [file:filename()]} | error.
list_dir(Name) -> without_reason(here_or_on_server(list_dir, Name)).

-spec read_file_info(file:name_all()) -> {ok, file:file_info()} | error.
read_file_info(Name) -> without_reason(here_or_on_server(read_file_info, Name)).

-spec read_link_info(file:name_all()) -> {ok, file:file_info()} | error.
read_link_info(Name) -> without_reason(here_or_on_server(read_link_info, Name)).

-spec get_cwd() -> {ok, file:filename_all()} | error.
get_cwd() ->
    case clause_code_path:ask_boot_server(get_cwd) of
        none -> without_reason(prim_file:get_cwd());
        Result -> without_reason(Result)
    end.

-spec get_cwd(string()) -> error.
get_cwd(_Drive) -> error.

%% The code path, until another has been set. Setting one does not change the code path.
-spec get_path() -> {ok, [file:filename()]}.
get_path() ->
    case persistent_term:get({?MODULE, path}, none) of
        none -> {ok, code:get_path()};
        Folders -> {ok, Folders}
    end.

-spec set_path([file:filename()]) -> ok.
set_path(Folders) when is_list(Folders) -> persistent_term:put({?MODULE, path}, Folders).

-spec is_basename(file:name_all()) -> boolean().
is_basename(Name) when is_binary(Name) -> binary:match(Name, <<"/">>) =:= nomatch;
is_basename(Name) -> not lists:member($/, filename:flatten(Name)).

-spec get_modules([module()], module_reader()) -> {ok, {[{module(), term()}], [{module(), term()}]}}.
get_modules(Modules, Reader) -> get_modules(Modules, Reader, element(2, get_path())).

%% Passes each module's code to the reader. Gives the modules that it has taken, and those that have failed.
-spec get_modules([module()], module_reader(), [file:filename()]) -> {ok, {[{module(), term()}], [{module(), term()}]}}.
get_modules(Modules, Reader, Folders) ->
    Results = [{Module, get_module(Module, Reader, Folders)} || Module <- Modules],
    {ok, {[{Module, Value} || {Module, {ok, Value}} <- Results], [{Module, Why} || {Module, {error, Why}} <- Results]}}.

get_module(Module, Reader, Folders) ->
    case first_file([filename:join(Folder, atom_to_list(Module) ++ init:objfile_extension()) || Folder <- Folders]) of
        {ok, Code, File} -> Reader(Module, File, Code);
        error -> {error, enoent}
    end.

%% For the module escript. Gives the archive, and the folders in it that hold code. `undefined` forgets the archive.
-spec set_primary_archive(file:filename() | undefined, binary() | undefined, file:file_info() | undefined, fun()) ->
    {ok, [file:filename()]} | {error, bad_eocd}.
set_primary_archive(undefined, undefined, undefined, _Parser) ->
    ok = clause_code_path:unmount_all(),
    {ok, []};
set_primary_archive(File, Zip, _Info, _Parser) ->
    case clause_code_path:mount(clause_code_path:to_bytes(File), Zip) of
        ok ->
            {ok, Names} = in_zip(list_dir, File),
            Folders = [filename:join(Name, "ebin") || Name <- Names],
            {ok, [File | [Folder || Folder <- Folders, {ok, _} <- [in_zip(list_dir, filename:join(File, Folder))]]]};
        error ->
            {error, bad_eocd}
    end.

%% An archive is read again whenever its file has changed.
-spec purge_archive_cache() -> ok.
purge_archive_cache() -> ok.

%%% For erl_boot_server, which serves this node's files. It passes a state along, and none is needed.

-spec prim_init() -> none.
prim_init() -> none.

%% The name in OTP 25 and 26.
-spec prim_get_file(none, file:name_all()) -> {result(binary()), none}.
prim_get_file(State, Name) -> prim_read_file(State, Name).

-spec prim_read_file(none, file:name_all()) -> {result(binary()), none}.
prim_read_file(State, Name) -> {here(read_file, Name), State}.

-spec prim_list_dir(none, file:name_all()) -> {result([file:filename()]), none}.
prim_list_dir(State, Name) -> {here(list_dir, Name), State}.

-spec prim_read_file_info(none, file:name_all(), FollowsLinks :: boolean()) -> {result(file:file_info()), none}.
prim_read_file_info(State, Name, true) -> {here(read_file_info, Name), State};
prim_read_file_info(State, Name, false) -> {here(read_link_info, Name), State}.

-spec prim_get_cwd(none, Drive :: [string()]) -> {result(file:filename_all()), none}.
prim_get_cwd(State, Drive) -> {apply(prim_file, get_cwd, Drive), State}.

%%% Where a file lies

here_or_on_server(Operation, Name) ->
    case is_packed(clause_system:root(), Name) orelse clause_code_path:ask_boot_server({request(Operation), Name}) of
        {_, _} = Result -> Result;
        _ -> here(Operation, Name)
    end.

is_packed([Character | Root], [Character | Name]) -> is_packed(Root, Name);
is_packed(Root, _Name) -> Root =:= [].

request(read_file) -> get;
request(Operation) -> Operation.

here(Operation, Name) ->
    case prim_file:Operation(Name) of
        {error, enotdir} ->
            case clause_escript:in_own_archive(Operation, Name) of
                {ok, _} = Result -> Result;
                {error, _} -> in_zip(Operation, filename:absname(Name))
            end;
        {ok, #file_info{type = regular} = Info} ->
            {ok, as_folder_if_archive(Name, Info)};
        Result ->
            Result
    end.

as_folder_if_archive(Name, Info) ->
    case in_zip(list_dir, filename:absname(Name)) of
        {ok, _} -> Info#file_info{type = directory};
        {error, _} -> Info
    end.

in_zip(read_file, Name) ->
    case clause_code_path:read(clause_code_path:to_bytes(Name)) of
        none -> {error, enoent};
        Contents -> {ok, Contents}
    end;
in_zip(list_dir, Name) ->
    case clause_code_path:list(clause_code_path:to_bytes(Name)) of
        none -> {error, enoent};
        Names -> {ok, [clause_code_path:to_name(Entry) || Entry <- Names]}
    end;
in_zip(_Info, Name) ->
    case {in_zip(read_file, Name), in_zip(list_dir, Name)} of
        {{ok, Contents}, _} -> {ok, (archive_info(Name))#file_info{size = byte_size(Contents)}};
        {_, {ok, _}} -> {ok, (archive_info(Name))#file_info{type = directory, size = 0}};
        {Error, _} -> Error
    end.

%% What lies in an archive has the archive's times and owner.
archive_info(Name) ->
    case prim_file:read_file_info(Name) of
        {ok, Info} -> Info;
        {error, _} -> archive_info(filename:dirname(Name))
    end.

without_reason({ok, _} = Result) -> Result;
without_reason({error, _}) -> error.
