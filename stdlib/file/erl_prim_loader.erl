%% stdlib/file/erl_prim_loader.erl: how OTP's libraries read files that may lie in an archive. Every file operation here
%% sees the packed tree, so these differ from the module file only in their results.
-module(erl_prim_loader).

-export([get_file/1, read_file/1, list_dir/1, read_file_info/1, read_link_info/1, get_cwd/0, get_cwd/1, get_path/0,
         is_basename/1]).

-spec get_file(file:name_all()) -> {ok, binary(), file:filename_all()} | error.
get_file(Name) when is_atom(Name) ->
    get_file(atom_to_list(Name));
get_file(Name) ->
    case read_file(Name) of
        {ok, Contents} -> {ok, Contents, Name};
        error -> error
    end.

-spec read_file(file:name_all()) -> {ok, binary()} | error.
read_file(Name) -> on_disk_or_in_script(read_file, Name).

-spec list_dir(file:name_all()) -> {ok, [file:filename()]} | error.
list_dir(Name) -> on_disk_or_in_script(list_dir, Name).

-spec read_file_info(file:name_all()) -> {ok, file:file_info()} | error.
read_file_info(Name) -> on_disk_or_in_script(read_file_info, Name).

-spec read_link_info(file:name_all()) -> {ok, file:file_info()} | error.
read_link_info(Name) -> on_disk_or_in_script(read_link_info, Name).

-spec get_cwd() -> {ok, file:filename_all()} | error.
get_cwd() -> without_reason(prim_file:get_cwd()).

-spec get_cwd(string()) -> error.
get_cwd(_Drive) -> error.

-spec get_path() -> {ok, [file:filename()]}.
get_path() -> {ok, code:get_path()}.

-spec is_basename(file:name_all()) -> boolean().
is_basename(Name) when is_binary(Name) -> binary:match(Name, <<"/">>) =:= nomatch;
is_basename(Name) -> not lists:member($/, filename:flatten(Name)).

on_disk_or_in_script(Operation, Name) ->
    case prim_file:Operation(Name) of
        {error, enotdir} -> without_reason(clause_escript:in_own_archive(Operation, Name));
        Result -> without_reason(Result)
    end.

without_reason({ok, _} = Result) -> Result;
without_reason({error, _}) -> error.
