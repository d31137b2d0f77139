%% What a file keeps besides code: on_load, attributes, compile info, checksums, beams and the file tree.
-module(stored_module).
-export([cases/0, read/1, never_called/0]).
-on_load(loaded/0).

-include("stored.hrl").

-colour({green, "light"}).

loaded() -> persistent_term:put(?MODULE, has_run).

cases() ->
    [?CASE(on_load, persistent_term:get(?MODULE)),
     ?CASE(attribute, lists:keyfind(colour, 1, module_info(attributes))),
     ?CASE(compile_info, lists:keyfind(version, 1, module_info(compile))),
     ?CASE(md5, module_info(md5)),
     ?CASE(exports, [erlang:function_exported(?MODULE, Name, 0) || Name <- [cases, loaded]]),
     ?CASE(lambda, lambda(?ID(free))),
     ?CASE(atom_of_a_literal, list_to_existing_atom(?ID("only_in_a_literal"))),
     ?CASE(beam, code:module_md5(element(2, code:get_object_code(?MODULE))) =:= module_info(md5)),
     ?CASE(file, binary_to_atom(hd(binary:split(read("text.txt"), <<"\n">>)))),
     ?CASE(folder, erl_prim_loader:list_dir(in_priv("folder"))),
     ?CASE(executable, [is_executable(Name) || Name <- ["text.txt", "folder/tool"]])].

never_called() -> {[only_in_a_literal]}.

lambda(Free) ->
    Fun = binary_to_term(term_to_binary(fun(Argument) -> {Free, Argument} end)),
    {Fun(argument), [erlang:fun_info(Fun, Item) || Item <- [name, arity, env, index, uniq]]}.

read(Name) ->
    {ok, Contents} = prim_file:read_file(in_priv(Name)),
    Contents.

is_executable(Name) ->
    {ok, Info} = prim_file:read_file_info(in_priv(Name), [{time, posix}]),
    Mode = element(8, Info),
    Mode band 8#100 =/= 0.

in_priv(Name) ->
    [Application, _] = binary:split(list_to_binary(code:which(?MODULE)), <<"/ebin/">>),
    binary_to_list(Application) ++ "/priv/" ++ Name.
