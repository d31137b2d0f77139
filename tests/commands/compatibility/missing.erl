%% Runs on OTP, reads the output of provided.erl, and prints each function that Clause lacks: `KIND MODULE NAME/ARITY`.
%% KIND is `documented` (from OTP 27, whose modules hold their documentation), `imported` (by a module of OTP's that
%% Clause runs) or `exported` (by a module of OTP's that Clause replaces).
-module(missing).
-export([main/1]).

-define(DOCUMENTED, [erts, kernel, stdlib, crypto]).

main([File]) ->
    {ok, [Own, Provided]} = file:consult(File),
    Have = sets:from_list(Provided, [{version, 2}]),
    Lacks = fun({Module, Name, Arity} = Function) ->
        not sets:is_element(Function, Have) andalso
            (lists:member(Module, Own) orelse erlang:is_builtin(Module, Name, Arity))
    end,
    All = beams(code:lib_dir(), "*/ebin"),
    {Replaced, Kept} = lists:partition(fun({Module, _}) -> lists:member(Module, Own) end, All),
    Documented = [
        Function
     || App <- ?DOCUMENTED, {Module, _} <- beams(code:lib_dir(App), "ebin"), Function <- documented(Module)
    ],
    Exported = [{Module, Name, Arity} || {Module, Path} <- Replaced, {Name, Arity} <- chunk(Path, exports)],
    Imported = [Function || {_, Path} <- Kept, Function <- chunk(Path, imports)],
    [
        io:format("~w ~w ~s/~w~n", [Kind, Module, Name, Arity])
     || {Kind, Functions} <- [{documented, Documented}, {imported, Imported}, {exported, Exported}],
        {Module, Name, Arity} <- lists:filter(Lacks, lists:usort(Functions))
    ].

beams(Root, Folders) ->
    Paths = filelib:wildcard(filename:join([Root, Folders, "*.beam"])),
    [{list_to_atom(filename:basename(Path, ".beam")), Path} || Path <- Paths].

documented(Module) ->
    case erlang:system_info(otp_release) >= "27" andalso code:get_doc(Module) of
        {ok, {docs_v1, _, _, _, Text, _, Entries}} when Text =/= hidden ->
            [{Module, Name, Arity} || {{function, Name, Arity}, _, _, Own, _} <- Entries, Own =/= hidden];
        _ ->
            []
    end.

chunk(Path, Name) ->
    {ok, {_, [{Name, Entries}]}} = beam_lib:chunks(Path, [Name]),
    Entries.
