%% stdlib/code/clause_code_info.erl: the functions of `code` that read a module's file without loading it.
-module(clause_code_info).

-export([all_available/0, object_code/1, documentation/2, status/1, clash/0]).

-spec all_available() -> [{string(), file:filename() | atom(), boolean()}].
all_available() ->
    Packed = [{Name, code:which(list_to_atom(Name)), false} || Name <- clause_code:packed_modules()],
    OnPath = [{Name, File, false} || Folder <- code:get_path(), {Name, File} <- clause_code_path:modules_in(Folder)],
    %% Last, since asking about one of the VM's own modules loads it.
    Loaded = [{atom_to_list(Module), File, true} || {Module, File} <- code:all_loaded()],
    lists:ukeysort(1, Loaded ++ Packed ++ OnPath).

-spec object_code(module()) -> {module(), binary(), file:filename()} | error.
object_code(Module) -> object_code(Module, clause_code_path:find_module(Module)).

%% For one of the VM's own modules, an installation has the file of the module that it replaces.
object_code(Module, packed) ->
    case {clause_code:packed_beam(Module), clause_code:packed_file(Module)} of
        {Beam, File} when is_binary(Beam), is_list(File) -> {Module, Beam, File};
        _ -> object_code(Module, {file, clause_code_path:find_file(atom_to_list(Module) ++ ".beam")})
    end;
object_code(Module, {file, File}) when is_list(File) ->
    case erl_prim_loader:read_file(File) of
        {ok, Beam} -> {Module, Beam, filename:absname(File)};
        error -> error
    end;
object_code(_Module, _Nowhere) ->
    error.

-spec documentation(module(), [eep48 | debug_info]) -> {ok, tuple()} | {error, non_existing | missing}.
documentation(Module, Sources) ->
    case {code_in_use(Module), code:which(Module)} of
        {{_, Beam, File}, _} -> first_of(Sources, Module, Beam, File);
        {error, non_existing} -> {error, non_existing};
        {error, _} -> {error, missing}
    end.

%% A module may have been loaded from a file that is not on the code path.
code_in_use(Module) ->
    case object_code(Module, code:is_loaded(Module)) of
        error -> object_code(Module);
        Loaded -> Loaded
    end.

first_of([Source | Sources], Module, Beam, File) ->
    case documentation(Source, Module, Beam, File) of
        {ok, _} = Found -> Found;
        error -> first_of(Sources, Module, Beam, File)
    end;
first_of([], _Module, _Beam, _File) ->
    {error, missing}.

documentation(eep48, Module, Beam, File) ->
    Application = filename:dirname(filename:dirname(File)),
    Beside = filename:join([Application, "doc", "chunks", atom_to_list(Module) ++ ".chunk"]),
    case {code:get_chunk(Beam, "Docs"), erl_prim_loader:read_file(Beside)} of
        {undefined, error} -> error;
        {undefined, {ok, Encoded}} -> {ok, binary_to_term(Encoded)};
        {Encoded, _} -> {ok, binary_to_term(Encoded)}
    end;
%% With no text, but with the names and specifications of the types and functions.
documentation(debug_info, _Module, Beam, _File) ->
    case beam_lib:chunks(Beam, [abstract_code]) of
        {ok, {_, [{abstract_code, {_, Forms}}]}} ->
            Metadata = #{generated => true, otp_doc_vsn => {1, 0, 0}},
            Entries = [Entry || Form <- Forms, Entry <- entries(Form, Forms)],
            {ok, {docs_v1, erl_anno:new(0), erlang, <<"application/erlang+html">>, none, Metadata, Entries}};
        _ ->
            error
    end.

entries({attribute, Place, Kind, {Name, _, Parameters}} = Form, _Forms) when Kind =:= type; Kind =:= opaque ->
    [entry({type, Name, length(Parameters)}, Place, [Form])];
entries({function, Place, Name, Arity, _}, Forms) ->
    Specifications = [Form || {attribute, _, spec, {Function, _}} = Form <- Forms, Function =:= {Name, Arity}],
    [entry({function, Name, Arity}, Place, Specifications)];
entries(_Form, _Forms) ->
    [].

entry({_, Name, Arity} = Key, Place, Forms) ->
    Heading = unicode:characters_to_binary(io_lib:format("~tw/~w", [Name, Arity])),
    {Key, Place, [Heading], none, maps:from_list([{signature, Forms} || Forms =/= []])}.

-spec status(module()) -> not_loaded | loaded | modified | removed.
status(Module) ->
    case code:is_loaded(Module) of
        false -> not_loaded;
        {file, []} -> loaded;
        {file, _} -> status_against(Module, clause_code_path:find_module(Module))
    end.

status_against(Module, packed) ->
    case clause_code_path:loaded_from(Module) of
        packed -> loaded;
        _ -> modified
    end;
status_against(Module, Source) ->
    Loaded = erlang:get_module_info(Module, md5),
    case object_code(Module, Source) of
        error ->
            removed;
        {_, Beam, _} ->
            case beam_lib:md5(Beam) of
                {ok, {_, Loaded}} -> loaded;
                _ -> modified
            end
    end.

-spec clash() -> ok.
clash() ->
    Unreadable = [Folder || Folder <- code:get_path(), erl_prim_loader:list_dir(Folder) =:= error],
    [io:format("** Bad path can't read ~ts~n", [Folder]) || Folder <- Unreadable],
    Found = lists:keysort(1, lists:flatmap(fun clause_code_path:modules_in/1, code:get_path())),
    First = lists:ukeysort(1, Found),
    Hidden = Found -- First,
    [io:format("** ~ts hides ~ts~n", [proplists:get_value(Name, First), File]) || {Name, File} <- Hidden],
    io:format("** Found ~w name clashes in code paths ~n", [length(Hidden)]).
