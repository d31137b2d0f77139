%% stdlib/file/erl_prim_loader.erl: how OTP's libraries read files that may lie in an archive: an .ez file, or the
%% escript that is running. Every file operation here sees the packed tree too.
-module(erl_prim_loader).

-export([get_file/1, read_file/1, list_dir/1, read_file_info/1, read_link_info/1, get_cwd/0, get_cwd/1]).
-export([get_path/0, set_path/1, is_basename/1, set_primary_archive/4, purge_archive_cache/0]).

-include_lib("kernel/include/file.hrl").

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
read_file(Name) -> on_disk_or_in_archive(read_file, Name).

-spec list_dir(file:name_all()) -> {ok, [file:filename()]} | error.
list_dir(Name) -> on_disk_or_in_archive(list_dir, Name).

-spec read_file_info(file:name_all()) -> {ok, file:file_info()} | error.
read_file_info(Name) -> on_disk_or_in_archive(read_file_info, Name).

-spec read_link_info(file:name_all()) -> {ok, file:file_info()} | error.
read_link_info(Name) -> on_disk_or_in_archive(read_link_info, Name).

-spec get_cwd() -> {ok, file:filename_all()} | error.
get_cwd() -> without_reason(prim_file:get_cwd()).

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

%% For the module escript. Gives the folders that hold the archive's code.
-spec set_primary_archive(file:filename(), binary(), file:file_info(), fun()) ->
    {ok, [file:filename()]} | {error, bad_eocd}.
set_primary_archive(File, Zip, _Info, _Parser) ->
    case clause_code_path:mount(clause_code_path:to_bytes(File), Zip) of
        ok ->
            {ok, Names} = in_zip(list_dir, File),
            Folders = [filename:join([File, Name, "ebin"]) || Name <- Names],
            {ok, [File | [Folder || Folder <- Folders, in_zip(list_dir, Folder) =/= error]]};
        error ->
            {error, bad_eocd}
    end.

%% An archive is read again whenever its file has changed.
-spec purge_archive_cache() -> ok.
purge_archive_cache() -> ok.

on_disk_or_in_archive(Operation, Name) ->
    case prim_file:Operation(Name) of
        {error, enotdir} ->
            case clause_escript:in_own_archive(Operation, Name) of
                {ok, _} = Result -> Result;
                {error, _} -> in_zip(Operation, filename:absname(Name))
            end;
        Result ->
            without_reason(Result)
    end.

in_zip(read_file, Name) ->
    case clause_code_path:read(clause_code_path:to_bytes(Name)) of
        none -> error;
        Contents -> {ok, Contents}
    end;
in_zip(list_dir, Name) ->
    case clause_code_path:list(clause_code_path:to_bytes(Name)) of
        none -> error;
        Names -> {ok, [clause_code_path:to_name(Entry) || Entry <- Names]}
    end;
in_zip(_Info, Name) ->
    case {in_zip(read_file, Name), in_zip(list_dir, Name)} of
        {{ok, Contents}, _} -> {ok, (archive_info(Name))#file_info{size = byte_size(Contents)}};
        {error, {ok, _}} -> {ok, (archive_info(Name))#file_info{type = directory, size = 0}};
        {error, error} -> error
    end.

%% What lies in an archive has the archive's times and owner.
archive_info(Name) ->
    case prim_file:read_file_info(Name) of
        {ok, Info} -> Info;
        {error, _} -> archive_info(filename:dirname(Name))
    end.

without_reason({ok, _} = Result) -> Result;
without_reason({error, _}) -> error.
