%% stdlib/boot/clause_boot_script.erl: finds a boot script and follows it, but for the steps that start kernel and
%% stdlib: those start at their first use, as in any program. Runs in the process that boots.
-module(clause_boot_script).

-export([read/0, load_code/1, start_applications/1]).

-type script() :: [tuple()].

-spec read() -> script().
read() ->
    Name = clause_flags:first(boot, "$ROOT/start"),
    case find(places(Name)) of
        {File, Contents} -> decode(File, Contents);
        none -> built_in(Name)
    end.

places("$ROOT/" ++ Name) -> [code:root_dir() ++ "/bin/" ++ Name];
places(Name) -> [Name | places("$ROOT/" ++ Name)].

find([Place | Places]) ->
    case erl_prim_loader:read_file(Place ++ ".boot") of
        {ok, Contents} -> {Place ++ ".boot", Contents};
        error -> find(Places)
    end;
find([]) ->
    none.

decode(File, Contents) ->
    try binary_to_term(Contents) of
        {script, Id, Steps} when length(Steps) >= 0 ->
            init:note(script_id, Id),
            init:note(script_name, filename:absname(File)),
            Steps;
        _ ->
            clause_boot:fail("~ts is not a boot script", [File])
    catch
        error:badarg -> clause_boot:fail("~ts is not a boot script", [File])
    end.

%% Packed libraries come without OTP's own scripts.
built_in("$ROOT/" ++ Name) -> built_in(Name);
built_in("no_dot_erlang") -> [];
built_in(Name) when Name =:= "start"; Name =:= "start_clean" -> [{apply, {c, erlangrc, []}}];
built_in("start_sasl") -> [{apply, {application, start, [sasl, permanent]}} | built_in("start")];
built_in(Name) -> clause_boot:fail("cannot get bootfile ~ts.boot", [Name]).

%% A script's last path is the one that the system runs with.
-spec load_code(script()) -> ok.
load_code(Script) ->
    Folders =
        case clause_flags:occurrences(path) of
            [] -> [expand(Folder) || Folder <- last_path(Script, [])];
            [Given | _] -> Given
        end,
    Mode =
        case clause_flags:first(mode, "interactive") of
            "embedded" -> embedded;
            _ -> interactive
        end,
    clause_code_path:reset(Folders, Mode),
    _ = Mode =:= embedded andalso load_all([Module || {primLoad, Modules} <- Script, Module <- Modules]),
    clause_code_path:set_mode(Mode).

last_path([{path, Folders} | Steps], _) -> last_path(Steps, Folders);
last_path([_ | Steps], Folders) -> last_path(Steps, Folders);
last_path([], Folders) -> Folders.

expand(Folder) when is_atom(Folder) ->
    expand(atom_to_list(Folder));
expand("$ROOT/" ++ Rest) ->
    code:root_dir() ++ "/" ++ Rest;
expand("$" ++ Text) ->
    {Name, Rest} = lists:splitwith(fun(Character) -> Character =/= $/ end, Text),
    case [Value || [Variable, Value] <- clause_flags:occurrences(boot_var), Variable =:= Name] of
        [] -> clause_boot:fail("cannot expand $~ts in the boot script; give it with -boot_var", [Name]);
        Values -> lists:last(Values) ++ Rest
    end;
expand(Folder) ->
    Folder.

%% Loading a module of a service would start the service. A packer leaves out what a program cannot reach.
load_all(Modules) ->
    IsPacked = code:root_dir() =:= clause_system:root(),
    Results = [
        {Module, code:ensure_loaded(Module)} || Module <- Modules, clause_services:pending_for_module(Module) =:= none
    ],
    case [{Module, Why} || {Module, {error, Why}} <- Results, Why =/= nofile orelse not IsPacked] of
        [] -> ok;
        Failures -> clause_boot:fail("these modules could not be loaded: ~0tp", [Failures])
    end.

-spec start_applications(script()) -> ok.
start_applications(Script) ->
    IsVerbose = clause_flags:occurrences(init_debug) =/= [],
    _ = [follow(Step, IsVerbose) || Step <- Script],
    init:note(progress, started).

follow({progress, Progress} = Step, IsVerbose) ->
    _ = IsVerbose andalso erlang:display(Step),
    init:note(progress, Progress);
follow({kernelProcess, Name, _}, _) when Name =:= heart; Name =:= logger; Name =:= application_controller ->
    ok;
follow({kernelProcess, Name, {Module, Function, Arguments}}, _) ->
    case apply(Module, Function, Arguments) of
        {ok, Pid} -> unlink(Pid);
        ignore -> ok;
        Other -> clause_boot:fail("~tw could not start: ~0tp", [Name, Other])
    end;
follow({apply, {application, load, [{application, stdlib, _}]}}, _) ->
    ok;
follow({apply, {application, start_boot, [Name | _]}}, _) when Name =:= kernel; Name =:= stdlib ->
    ok;
follow({apply, {application, start_boot, [Name, permanent]}}, _) ->
    case application:start_boot(Name, permanent) of
        {error, {Why, _}} when Why =:= already_started; Why =:= not_started -> ok;
        {error, Reason} -> clause_boot:fail("the application ~tw could not start: ~0tp", [Name, Reason]);
        ok -> ok
    end;
follow({apply, {Module, Function, Arguments}} = Step, IsVerbose) ->
    _ = IsVerbose andalso erlang:display(Step),
    apply(Module, Function, Arguments);
follow({Kind, _}, _) when Kind =:= path; Kind =:= primLoad; Kind =:= preLoaded ->
    ok;
follow({kernel_load_completed}, _) ->
    ok;
follow(Step, _) ->
    clause_boot:fail("unexpected command in the boot script: ~0tp", [Step]).
