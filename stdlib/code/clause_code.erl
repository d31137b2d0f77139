%% stdlib/code/clause_code.erl: the builtins under `code`, and the steps of loading and purging that any process may
%% take by itself.
-module(clause_code).

-export([prepare_as/2, purge/1, soft_purge/1, purge_failed/1, packed_file/1, loaded_file/1]).
-export([prepare_loading/2, finish_loading/1]).
-export([load_directly/1, prepare/1, prepare_packed/1, has_on_load/1, run_on_load/1, publish/1, md5/1]).
-export([prepare_file/1, publish_all/1, name_of/1]).
-export([delete/1, discard/1, forget_old/1, runs_old_code/2, processes_in_old_code/1]).
-export([origin/1, packed_modules/0, packed_beam/1, applications/0, loaded_bytes/0, count_visit/2]).
-export_type([prepared/0]).

%% A module that has been read and checked, and that no call can reach yet.
-type prepared() :: reference().

-spec prepare_as(module(), binary()) -> {ok, prepared()} | {error, Why :: string()}.
prepare_as(Module, Beam) ->
    case ?MODULE:prepare(Beam) of
        {ok, Module, Prepared} -> {ok, Prepared};
        {ok, Other, _} -> {error, "the code is that of module " ++ atom_to_list(Other)};
        {error, _} = Error -> Error
    end.

%% Gives whether any process had to be killed.
-spec purge(module()) -> boolean().
purge(Module) ->
    Lingering = ?MODULE:processes_in_old_code(Module),
    kill(Lingering),
    ?MODULE:forget_old(Module),
    Lingering =/= [].

%% For a module whose on_load function has failed.
-spec purge_failed(prepared()) -> ok.
purge_failed(Prepared) -> kill(?MODULE:discard(Prepared)).

%% All are killed before any is waited for, since each must first get its turn in a run queue.
kill(Pids) ->
    lists:foreach(fun(Pid) -> exit(Pid, kill) end, Pids),
    lists:foreach(fun await_exit/1, Pids).

await_exit(Pid) ->
    Monitor = monitor(process, Pid),
    receive
        {'DOWN', Monitor, process, _, _} -> ok
    end.

-spec soft_purge(module()) -> boolean().
soft_purge(Module) ->
    case ?MODULE:processes_in_old_code(Module) of
        [] ->
            ?MODULE:forget_old(Module),
            true;
        [_ | _] ->
            false
    end.

%% The name of the file that a packed module stands for.
-spec packed_file(module()) -> string() | preloaded.
packed_file(Module) ->
    case clause_code_path:stands_for(Module) of
        preloaded -> preloaded;
        File -> clause_code_path:to_name(File)
    end.

%% Gives `none` if only the code server knows.
-spec loaded_file(module()) -> string() | preloaded | none.
loaded_file(Module) ->
    case clause_code_path:loaded_from(Module) of
        packed -> packed_file(Module);
        none -> none;
        File -> clause_code_path:to_name(File)
    end.

%% The builtins of erlang that have these names check the arguments, and go on here.
-spec prepare_loading(module(), binary()) -> prepared() | {error, badfile}.
prepare_loading(Module, Beam) ->
    case prepare_as(Module, Beam) of
        {ok, Prepared} -> Prepared;
        {error, _} -> {error, badfile}
    end.

-spec finish_loading([prepared()]) -> ok | {duplicated | on_load | not_purged, [module()]}.
finish_loading(Set) ->
    Loads = [{?MODULE:name_of(Prepared), [], Prepared} || Prepared <- Set],
    Names = [Module || {Module, _, _} <- Loads],
    Checks = [
        {duplicated, lists:usort(Names -- lists:usort(Names))},
        {on_load, [Module || {Module, _, Prepared} <- Loads, ?MODULE:has_on_load(Prepared)]}
    ],
    case [Check || {_, [_ | _]} = Check <- Checks] of
        [{on_load, _}] when length(Loads) > 1 -> error(system_limit);
        [{on_load, _}] -> {on_load, [clause_code_server:call({hold, hd(Loads)})]};
        [Refusal | _] -> Refusal;
        [] -> clause_code_server:call({publish_all, Loads})
    end.

%%% Builtins

%% Whether the module is loaded now; it is not if loading it takes Erlang code.
-spec load_directly(module()) -> boolean().
load_directly(_Module) -> erlang:nif_error(undefined).

-spec prepare(binary()) -> {ok, module(), prepared()} | {error, string()}.
prepare(_Beam) -> erlang:nif_error(undefined).

%% The same, through the cache of lowered modules.
-spec prepare_file(binary()) -> {ok, module(), prepared()} | {error, string()}.
prepare_file(_Beam) -> erlang:nif_error(undefined).

-spec prepare_packed(module()) -> {ok, module(), prepared()} | {error, string()}.
prepare_packed(_Module) -> erlang:nif_error(undefined).

-spec has_on_load(prepared()) -> boolean().
has_on_load(_Prepared) -> erlang:nif_error(undefined).

-spec run_on_load(prepared()) -> term().
run_on_load(_Prepared) -> erlang:nif_error(undefined).

%% Gives false if there are two versions of the module already.
-spec publish(prepared()) -> boolean().
publish(_Prepared) -> erlang:nif_error(undefined).

%% All of them at one moment, or none.
-spec publish_all([prepared()]) -> boolean().
publish_all(_Set) -> erlang:nif_error(undefined).

-spec name_of(prepared()) -> module().
name_of(_Prepared) -> erlang:nif_error(undefined).

%% The MD5 of a .beam file's code.
-spec md5(binary()) -> binary() | undefined.
md5(_Beam) -> erlang:nif_error(undefined).

-spec delete(module()) -> boolean().
delete(_Module) -> erlang:nif_error(undefined).

%% Makes the module's funs bad, and gives the processes that are running it.
-spec discard(prepared()) -> [pid()].
discard(_Prepared) -> erlang:nif_error(undefined).

%% Gives false if there is no old version.
-spec forget_old(module()) -> boolean().
forget_old(_Module) -> erlang:nif_error(undefined).

-spec runs_old_code(pid(), module()) -> boolean().
runs_old_code(_Pid, _Module) -> erlang:nif_error(undefined).

-spec processes_in_old_code(module()) -> [pid()].
processes_in_old_code(_Module) -> erlang:nif_error(undefined).

%% Which archive holds the module, and the folder of the packed application that it belongs to, or [].
-spec origin(module()) -> {own | program, string()} | none.
origin(_Module) -> erlang:nif_error(undefined).

-spec packed_modules() -> [string()].
packed_modules() -> erlang:nif_error(undefined).

-spec packed_beam(module()) -> binary() | none.
packed_beam(_Module) -> erlang:nif_error(undefined).

-spec applications() -> [{atom(), string()}].
applications() -> erlang:nif_error(undefined).

-spec loaded_bytes() -> non_neg_integer().
loaded_bytes() -> erlang:nif_error(undefined).

%% Only the code that counts for coverage calls this.
-spec count_visit(reference(), non_neg_integer()) -> [].
count_visit(_Counters, _Index) -> erlang:nif_error(undefined).
