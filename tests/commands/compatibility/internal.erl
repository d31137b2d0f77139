%% Runs on OTP, reads the output of provided.erl and the list of internal functions, and prints what is wrong with it.
-module(internal).
-export([main/1]).

main([ProvidedFile, ListFile]) ->
    {ok, [Own, Functions]} = file:consult(ProvidedFile),
    {ok, Rows} = file:consult(ListFile),
    Provided = lists:usort(Functions),
    Listed = lists:usort([{Module, Name, Arity} || {Module, Row} <- Rows, {Name, Arity} <- Row]),
    Called = ordsets:intersection(imports_of_libraries(Own), Provided),
    Internal = internal(maps:groups_from_list(fun({Module, _, _}) -> Module end, Called)),
    [io:format("the VM lacks ~w~n", [Function]) || Function <- Listed -- Provided],
    [io:format("the list lacks ~w~n", [Function]) || Function <- Internal -- Listed].

imports_of_libraries(Own) ->
    lists:usort([
        Import
     || Path <- filelib:wildcard(filename:join(code:lib_dir(), "*/ebin/*.beam")),
        {ok, {Module, [{imports, Imports}]}} <- [beam_lib:chunks(Path, [imports])],
        not lists:member(Module, Own),
        Import <- Imports
    ]).

internal(ByModule) ->
    [
        Function
     || {Module, Functions} <- maps:to_list(ByModule),
        IsPublic <- [public_functions(Module)],
        {_, Name, Arity} = Function <- Functions,
        not (IsPublic(Name, Arity) orelse is_operator(Name, Arity))
    ].

%% Modules hold their documentation from OTP 27 on. Before that, only the names of internal modules tell.
public_functions(Module) ->
    case erlang:system_info(otp_release) >= "27" andalso code:get_doc(Module) of
        false ->
            IsInternal = Module =:= erts_internal orelse lists:prefix("prim_", atom_to_list(Module)),
            fun(_, _) -> not IsInternal end;
        {ok, {docs_v1, _, _, _, Text, _, Entries}} when Text =/= hidden ->
            Public = [{Name, Arity} || {{function, Name, Arity}, _, _, Own, _} <- Entries, Own =/= hidden],
            fun(Name, Arity) -> lists:member({Name, Arity}, Public) end;
        _ ->
            fun(_, _) -> false end
    end.

is_operator(Name, Arity) ->
    lists:any(fun(Kind) -> erl_internal:Kind(Name, Arity) end, [arith_op, bool_op, comp_op, list_op, send_op]).
