%% Runs on OTP, reads the output of provided.erl, and prints each function that Clause lacks: `KIND MODULE NAME/ARITY`.
%% KIND is `documented` (from OTP 27, whose modules hold their documentation) or `imported` (by OTP's libraries).
-module(missing).
-export([main/1]).

-define(DOCUMENTED, [erts, kernel, stdlib, crypto]).
-define(LIBRARIES, [stdlib, compiler, eunit, syntax_tools, parsetools, xmerl]).
-define(SERVICES, "{application,logger,error_logger,global,pg,rpc,erpc,disk_log,wrap_log_reader,erl_signal}*").

main([File]) ->
    {ok, [Own, Provided]} = file:consult(File),
    Have = sets:from_list(Provided, [{version, 2}]),
    Lacks = fun({Module, Name, Arity} = Function) ->
        not sets:is_element(Function, Have) andalso
            (lists:member(Module, Own) orelse erlang:is_builtin(Module, Name, Arity))
    end,
    Documented = [Function || App <- ?DOCUMENTED, {Module, _} <- beams(App, "*"), Function <- documented(Module)],
    Importers = beams(kernel, ?SERVICES) ++ [Beam || App <- ?LIBRARIES, Beam <- beams(App, "*")],
    Imported = [Function || {Module, Path} <- Importers, not lists:member(Module, Own), Function <- imports(Path)],
    [
        io:format("~w ~w ~s/~w~n", [Kind, Module, Name, Arity])
     || {Kind, Functions} <- [{documented, Documented}, {imported, Imported}],
        {Module, Name, Arity} <- lists:filter(Lacks, lists:usort(Functions))
    ].

beams(Application, Pattern) ->
    Paths = filelib:wildcard(filename:join([code:lib_dir(Application), "ebin", Pattern ++ ".beam"])),
    [{list_to_atom(filename:basename(Path, ".beam")), Path} || Path <- Paths].

documented(Module) ->
    case erlang:system_info(otp_release) >= "27" andalso code:get_doc(Module) of
        {ok, {docs_v1, _, _, _, Text, _, Entries}} when Text =/= hidden ->
            [{Module, Name, Arity} || {{function, Name, Arity}, _, _, Own, _} <- Entries, Own =/= hidden];
        _ ->
            []
    end.

imports(Path) ->
    {ok, {_, [{imports, Imports}]}} = beam_lib:chunks(Path, [imports]),
    Imports.
