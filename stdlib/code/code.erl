%% stdlib/code/code.erl: OTP's interface to loading and finding code.
%%
%% A call loads its module by the path, without this module or the code server, unless it has an on_load function.
-module(code).

-export([ensure_loaded/1, ensure_modules_loaded/1, load_file/1, load_abs/1, load_abs/2, load_binary/3]).
-export([atomic_load/1, prepare_loading/1, finish_loading/1, delete/1, purge/1, soft_purge/1]).
-export([is_loaded/1, all_loaded/0, all_available/0, which/1, get_object_code/1, get_doc/1, get_doc/2]).
-export([module_status/0, module_status/1, modified_modules/0, module_md5/1, get_chunk/2, clash/0]).
-export([is_sticky/1, stick_mod/1, unstick_mod/1, stick_dir/1, unstick_dir/1]).
-export([get_path/0, set_path/1, set_path/2, del_path/1, del_paths/1, replace_path/2, replace_path/3, clear_cache/0]).
-export([add_path/1, add_path/2, add_patha/1, add_patha/2, add_pathz/1, add_pathz/2]).
-export([add_paths/1, add_paths/2, add_pathsa/1, add_pathsa/2, add_pathsz/1, add_pathsz/2]).
-export([root_dir/0, lib_dir/0, lib_dir/1, lib_dir/2, priv_dir/1, compiler_dir/0, where_is_file/1, where_is_file/2]).
-export([objfile_extension/0, get_mode/0, set_primary_archive/4]).
-export([coverage_support/0, get_coverage/2, reset_coverage/1]).
-export([get_coverage_mode/0, get_coverage_mode/1, set_coverage_mode/1]).
-export_type([coverage_mode/0, load_error_rsn/0, load_ret/0, prepared_code/0]).

-type load_error_rsn() :: badfile | nofile | not_purged | on_load_failure | sticky_directory.
-type load_ret() :: {module, module()} | {error, load_error_rsn()}.
-type loaded_file() :: file:filename() | preloaded | cover_compiled.
-type code() :: module() | {module(), file:filename(), binary()}.
-type errors() :: {error, [{module(), atom()}]}.
-type status() :: not_loaded | loaded | modified | removed.
-type coverage_mode() :: none | function | function_counters | line | line_counters.
-type cache() :: cache | nocache.
-type path_result() :: true | {error, bad_directory}.
-opaque prepared_code() :: {prepared_code, [{module(), term(), clause_code:prepared()}]}.

-define(IS_CACHE(Cache), (Cache =:= cache orelse Cache =:= nocache)).

%%% Loading

-spec ensure_loaded(module()) -> load_ret() | {error, embedded}.
ensure_loaded(Module) when is_atom(Module) ->
    case clause_code:load_directly(Module) of
        true -> {module, Module};
        false -> load_slowly(Module, clause_services:pending_for_module(Module))
    end.

load_slowly(Module, none) ->
    case {?MODULE:get_mode(), find(Module)} of
        {embedded, Source} when Source =/= packed -> {error, embedded};
        {_, none} -> await_on_load(Module);
        {_, Source} -> load_found(keep, Module, Source)
    end;
load_slowly(Module, Service) ->
    case clause_services:ensure(Service) of
        ready -> ensure_loaded(Module);
        early -> {module, Module}
    end.

%% A module that is on no path may have been given as a binary, and be running its on_load function.
await_on_load(Module) ->
    Server = clause_services:is_started(code_server) andalso whereis(code_server),
    case is_pid(Server) andalso Server =/= self() andalso clause_code_server:call({await, Module}) of
        true -> {module, Module};
        false -> {error, nofile}
    end.

-spec ensure_modules_loaded([module()]) -> ok | errors().
ensure_modules_loaded(Modules) when is_list(Modules) ->
    case [{Module, Why} || Module <- Modules, {error, Why} <- [ensure_in_any_mode(Module)]] of
        [] -> ok;
        Errors -> {error, lists:uniq(Errors)}
    end.

ensure_in_any_mode(Module) ->
    case ensure_loaded(Module) of
        {error, embedded} -> load_found(keep, Module, find(Module));
        Result -> Result
    end.

-spec load_file(module()) -> load_ret().
load_file(Module) when is_atom(Module) ->
    _ = clause_services:ensure(clause_services:pending_for_module(Module)),
    load_found(replace, Module, find(Module)).

-spec load_abs(file:filename()) -> load_ret().
load_abs(Name) when is_list(Name); is_atom(Name) ->
    load_abs(Name, list_to_atom(filename:basename(Name))).

-spec load_abs(file:filename(), module()) -> load_ret().
load_abs(Name, Module) when is_list(Name) orelse is_atom(Name), is_atom(Module) ->
    load_found(replace, Module, {file, filename:absname(filename:flatten([Name, objfile_extension()]))}).

-spec load_binary(module(), loaded_file(), binary()) -> load_ret().
load_binary(Module, File, Beam) when is_atom(Module), is_list(File) orelse is_atom(File), is_binary(Beam) ->
    load_found(purge, Module, {binary, File, Beam}).

find(Module) -> clause_code_path:find_module(Module).

load_found(Mode, Module, Source) ->
    case prepare(Module, Source) of
        {ok, Load} -> log_if_sticky(Module, clause_code_server:call({load, Mode, Load}));
        {error, _} = Error -> Error
    end.

log_if_sticky(Module, {error, sticky_directory} = Refusal) ->
    logger:error("Loading of ~tw failed: the module is in a sticky directory", [Module]),
    Refusal;
log_if_sticky(_Module, Result) ->
    Result.

prepare(_Module, none) ->
    {error, nofile};
prepare(Module, packed) ->
    checked(Module, clause_code:packed_file(Module), clause_code:prepare_packed(Module));
prepare(Module, {file, File}) ->
    case erl_prim_loader:read_file(File) of
        {ok, Beam} -> checked(Module, filename:absname(File), clause_code:prepare_file(Beam));
        error -> {error, nofile}
    end;
prepare(Module, {binary, File, Beam}) ->
    checked(Module, File, clause_code:prepare(Beam)).

checked(Module, File, {ok, Module, Prepared}) -> {ok, {Module, File, Prepared}};
checked(_Module, File, {ok, Other, _}) -> bad_file(File, "the code is that of module " ++ atom_to_list(Other));
checked(_Module, File, {error, Why}) -> bad_file(File, Why).

bad_file(File, Why) ->
    logger:error("Loading of ~ts failed: ~ts", [File, Why]),
    {error, badfile}.

-spec atomic_load([code()]) -> ok | errors().
atomic_load(Modules) ->
    are_codes(Modules) orelse error(function_clause, [Modules]),
    case prepare_loading(Modules) of
        {ok, Prepared} -> finish_loading(Prepared);
        {error, _} = Error -> Error
    end.

-spec prepare_loading([code()]) -> {ok, prepared_code()} | errors().
prepare_loading(Modules) ->
    are_codes(Modules) orelse error(function_clause, [Modules]),
    Sources = lists:map(fun source/1, Modules),
    Names = [Module || {Module, _} <- Sources],
    case lists:usort(Names -- lists:usort(Names)) of
        [] ->
            Results = [{Module, prepare_without_on_load(Module, Source)} || {Module, Source} <- Sources],
            case [{Module, Why} || {Module, {error, Why}} <- Results] of
                [] -> {ok, {prepared_code, [Load || {_, {ok, Load}} <- Results]}};
                Errors -> {error, Errors}
            end;
        Repeated ->
            {error, [{Module, duplicated} || Module <- Repeated]}
    end.

are_codes([Module | Rest]) when is_atom(Module) -> are_codes(Rest);
are_codes([{Module, File, Beam} | Rest]) when is_atom(Module), is_list(File), is_binary(Beam) -> are_codes(Rest);
are_codes(Rest) -> Rest =:= [].

source({Module, File, Beam}) -> {Module, {binary, File, Beam}};
source(Module) -> {Module, find(Module)}.

prepare_without_on_load(Module, Source) ->
    case prepare(Module, Source) of
        {ok, {_, _, Prepared}} = Result ->
            case clause_code:has_on_load(Prepared) of
                true -> {error, on_load_not_allowed};
                false -> Result
            end;
        {error, _} = Error ->
            Error
    end.

-spec finish_loading(prepared_code()) -> ok | errors().
finish_loading({prepared_code, Loads} = Prepared) when length(Loads) >= 0 ->
    lists:all(fun is_load/1, Loads) orelse error(function_clause, [Prepared]),
    clause_code_server:call({load_all, Loads}).

%% A made-up value must fail here, and not in the server.
is_load(Load) ->
    try
        {Module, _File, Prepared} = Load,
        Module =:= clause_code:name_of(Prepared) andalso not clause_code:has_on_load(Prepared)
    catch
        error:_ -> false
    end.

-spec delete(module()) -> boolean().
delete(Module) when is_atom(Module) -> clause_code_server:call({delete, Module}).

-spec purge(module()) -> boolean().
purge(Module) when is_atom(Module) ->
    erlang:check_old_code(Module) andalso clause_code_server:call({purge, Module}).

-spec soft_purge(module()) -> boolean().
soft_purge(Module) when is_atom(Module) ->
    not erlang:check_old_code(Module) orelse clause_code_server:call({soft_purge, Module}).

%%% What is loaded, and what could be

-spec is_loaded(module()) -> {file, loaded_file()} | false.
is_loaded(Module) when is_atom(Module) ->
    erlang:module_loaded(Module) andalso {file, loaded_file(Module)}.

loaded_file(Module) ->
    case clause_code:loaded_file(Module) of
        none -> clause_code_server:read({file, Module});
        File -> File
    end.

-spec all_loaded() -> [{module(), loaded_file()}].
all_loaded() -> [{Module, loaded_file(Module)} || Module <- erlang:loaded()].

-spec all_available() -> [{string(), loaded_file(), boolean()}].
all_available() -> clause_code_info:all_available().

-spec which(module()) -> loaded_file() | non_existing.
which(Module) when is_atom(Module) ->
    case locate(Module) of
        {file, File} -> File;
        packed -> clause_code:packed_file(Module);
        none -> non_existing
    end.

locate(Module) ->
    case is_loaded(Module) of
        false -> find(Module);
        Loaded -> Loaded
    end.

-spec get_object_code(module()) -> {module(), binary(), file:filename()} | error.
get_object_code(Module) when is_atom(Module) -> clause_code_info:object_code(Module).

-spec get_doc(module()) -> {ok, tuple()} | {error, non_existing | missing}.
get_doc(Module) -> get_doc(Module, #{}).

-spec get_doc(module(), map()) -> {ok, tuple()} | {error, non_existing | missing}.
get_doc(Module, Options) when is_atom(Module), is_map(Options) ->
    clause_code_info:documentation(Module, maps:get(sources, Options, [eep48, debug_info])).

-spec module_status() -> [{module(), status()}].
module_status() -> module_status(erlang:loaded()).

-spec module_status(module() | [module()]) -> status() | [{module(), status()}].
module_status(Modules) when is_list(Modules) ->
    [{Module, module_status(Module)} || Module <- Modules];
module_status(Module) when is_atom(Module) ->
    clause_code_info:status(Module).

-spec modified_modules() -> [module()].
modified_modules() -> [Module || {Module, modified} <- module_status()].

-spec module_md5(binary()) -> binary() | undefined.
module_md5(Beam) -> clause_code:md5(Beam).

-spec get_chunk(binary(), string()) -> binary() | undefined.
get_chunk(Beam, [_, _, _, _] = Name) when is_binary(Beam) ->
    case beam_lib:chunks(Beam, [Name]) of
        {ok, {_, [{_, Chunk}]}} -> Chunk;
        {error, beam_lib, _} -> undefined
    end;
get_chunk(Beam, Name) ->
    error(badarg, [Beam, Name]).

-spec clash() -> ok.
clash() -> clause_code_info:clash().

%%% Sticky modules

-spec is_sticky(module()) -> boolean().
is_sticky(Module) when is_atom(Module) -> clause_code_server:read({is_sticky, Module}).

-spec stick_mod(module()) -> true.
stick_mod(Module) when is_atom(Module) -> clause_code_server:call({set_sticky, [Module], true}) =:= ok.

-spec unstick_mod(module()) -> true.
unstick_mod(Module) when is_atom(Module) -> clause_code_server:call({set_sticky, [Module], false}) =:= ok.

-spec stick_dir(file:filename()) -> ok | error.
stick_dir(Folder) when is_list(Folder) -> set_folder_sticky(Folder, true).

-spec unstick_dir(file:filename()) -> ok | error.
unstick_dir(Folder) when is_list(Folder) -> set_folder_sticky(Folder, false).

set_folder_sticky(Folder, Flag) ->
    case clause_code_path:checked_folder(Folder) of
        {ok, Name} ->
            Packed = [
                Module
             || Module <- lists:map(fun erlang:list_to_atom/1, clause_code:packed_modules()),
                filename:dirname(clause_code:packed_file(Module)) =:= Name
            ],
            Files = [list_to_atom(Module) || {Module, _} <- clause_code_path:modules_in(Name)],
            clause_code_server:call({set_sticky, Packed ++ Files, Flag});
        error ->
            error
    end.

%%% The path

-spec get_path() -> [file:filename()].
get_path() -> clause_code_path:path().

-spec set_path([file:filename()]) -> path_result().
set_path(Folders) -> set_path(Folders, nocache).

-spec set_path([file:filename()], cache()) -> path_result().
set_path(Folders, Cache) when is_list(Folders), ?IS_CACHE(Cache) ->
    case existing(Folders) of
        Checked when length(Checked) =:= length(Folders) -> change_path({set, Checked, Cache});
        _ -> {error, bad_directory}
    end.

-spec add_path(file:filename()) -> path_result().
add_path(Folder) -> add_pathz(Folder).

-spec add_path(file:filename(), cache()) -> path_result().
add_path(Folder, Cache) -> add_pathz(Folder, Cache).

-spec add_patha(file:filename()) -> path_result().
add_patha(Folder) -> add_patha(Folder, nocache).

-spec add_patha(file:filename(), cache()) -> path_result().
add_patha(Folder, Cache) when is_list(Folder), ?IS_CACHE(Cache) -> add_folder(first, Folder, Cache).

-spec add_pathz(file:filename()) -> path_result().
add_pathz(Folder) -> add_pathz(Folder, nocache).

-spec add_pathz(file:filename(), cache()) -> path_result().
add_pathz(Folder, Cache) when is_list(Folder), ?IS_CACHE(Cache) -> add_folder(last, Folder, Cache).

-spec add_paths([file:filename()]) -> ok.
add_paths(Folders) -> add_pathsz(Folders).

-spec add_paths([file:filename()], cache()) -> ok.
add_paths(Folders, Cache) -> add_pathsz(Folders, Cache).

-spec add_pathsa([file:filename()]) -> ok.
add_pathsa(Folders) -> add_pathsa(Folders, nocache).

-spec add_pathsa([file:filename()], cache()) -> ok.
add_pathsa(Folders, Cache) when is_list(Folders), ?IS_CACHE(Cache) -> add_folders(first, Folders, Cache).

-spec add_pathsz([file:filename()]) -> ok.
add_pathsz(Folders) -> add_pathsz(Folders, nocache).

-spec add_pathsz([file:filename()], cache()) -> ok.
add_pathsz(Folders, Cache) when is_list(Folders), ?IS_CACHE(Cache) -> add_folders(last, Folders, Cache).

add_folder(Place, Folder, Cache) ->
    case existing([Folder]) of
        [] -> {error, bad_directory};
        Checked -> change_path({{add, Place}, Checked, Cache})
    end.

add_folders(Place, Folders, Cache) ->
    true = change_path({{add, Place}, existing(Folders), Cache}),
    ok.

-spec del_path(atom() | file:filename()) -> boolean().
del_path(Target) when is_atom(Target); is_list(Target) -> change_path({delete, [target(Target)]}).

-spec del_paths([atom() | file:filename()]) -> ok.
del_paths(Targets) when is_list(Targets) ->
    _ = change_path({delete, lists:map(fun target/1, Targets)}),
    ok.

target(Name) when is_atom(Name) -> atom_to_list(Name);
target(Folder) -> clause_code_path:normal_name(Folder).

-spec replace_path(atom() | string(), file:filename()) -> true | {error, bad_directory | bad_name}.
replace_path(Name, Folder) -> replace_path(Name, Folder, nocache).

-spec replace_path(atom() | string(), file:filename(), cache()) -> true | {error, bad_directory | bad_name}.
replace_path(Name, Folder, Cache) when is_atom(Name) orelse is_list(Name), ?IS_CACHE(Cache) ->
    case clause_code_path:is_code_of(Name, clause_code_path:normal_name(Folder)) andalso existing([Folder]) of
        false -> {error, bad_name};
        [] -> {error, bad_directory};
        Checked -> change_path({{replace, Name}, Checked, Cache})
    end.

-spec clear_cache() -> ok.
clear_cache() -> clause_code_path:forget_listings().

existing(Folders) -> [Name || Folder <- Folders, {ok, Name} <- [clause_code_path:checked_folder(Folder)]].

change_path(Change) -> clause_code_server:call({change_path, Change}).

%%% Folders and files

-spec root_dir() -> file:filename().
root_dir() -> clause_code_path:to_name(clause_code_path:root()).

-spec lib_dir() -> file:filename().
lib_dir() -> root_dir() ++ "/lib".

-spec lib_dir(atom() | string()) -> file:filename() | {error, bad_name}.
lib_dir(Name) when is_atom(Name); is_list(Name) -> clause_code_path:application_folder(Name).

-spec lib_dir(atom() | string(), atom()) -> file:filename() | {error, bad_name}.
lib_dir(Name, Subfolder) when is_atom(Name) orelse is_list(Name), is_atom(Subfolder) ->
    clause_code_path:subfolder(Name, Subfolder).

-spec priv_dir(atom() | string()) -> file:filename() | {error, bad_name}.
priv_dir(Name) -> lib_dir(Name, priv).

-spec compiler_dir() -> file:filename() | {error, bad_name}.
compiler_dir() -> lib_dir(compiler).

-spec where_is_file(file:filename()) -> file:filename() | non_existing.
where_is_file(Name) when is_list(Name) -> clause_code_path:find_file(Name).

-spec where_is_file([file:filename()], file:filename()) -> file:filename() | non_existing.
where_is_file([Folder | Path], Name) when is_list(Name) ->
    case erl_prim_loader:read_file_info(filename:append(Folder, Name)) of
        {ok, _} -> filename:append(Folder, Name);
        error -> where_is_file(Path, Name)
    end;
where_is_file([], _Name) ->
    non_existing.

%% For OTP 25's module escript.
-spec set_primary_archive(file:filename(), binary(), file:file_info(), fun()) -> ok | {error, bad_eocd}.
set_primary_archive(File, Zip, Info, Parser) ->
    Archive = filename:absname(File),
    case erl_prim_loader:set_primary_archive(Archive, Zip, Info, Parser) of
        {ok, Folders} -> add_pathsa([filename:join(Archive, Folder) || Folder <- Folders]);
        {error, _} = Error -> Error
    end.

-spec objfile_extension() -> nonempty_string().
objfile_extension() -> init:objfile_extension().

%% A builtin.
-spec get_mode() -> interactive | embedded.
get_mode() -> erlang:nif_error(undefined).

%%% Native coverage. All but the first are builtins.

-spec coverage_support() -> boolean().
coverage_support() -> true.

-spec get_coverage(function | line | cover_id_line, module()) -> [{term(), boolean() | non_neg_integer()}].
get_coverage(_Level, _Module) -> erlang:nif_error(undefined).

-spec reset_coverage(module()) -> ok.
reset_coverage(_Module) -> erlang:nif_error(undefined).

-spec get_coverage_mode() -> coverage_mode().
get_coverage_mode() -> erlang:nif_error(undefined).

-spec get_coverage_mode(module()) -> coverage_mode().
get_coverage_mode(_Module) -> erlang:nif_error(undefined).

-spec set_coverage_mode(coverage_mode()) -> coverage_mode().
set_coverage_mode(_Mode) -> erlang:nif_error(undefined).
