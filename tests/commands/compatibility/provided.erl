%% Runs on Clause, and prints what it brings itself: its builtins, and the exports of its own modules.
-module(provided).
-export([main/1]).

main([]) ->
    Modules = [list_to_atom(Name) || Name <- clause_code:packed_modules()],
    Own = [Module || Module <- Modules, element(1, clause_code:origin(Module)) =:= own],
    Exports = [{Module, Name, Arity} || Module <- Own, {Name, Arity} <- Module:module_info(exports)],
    io:format("~w.~n~w.~n", [Own, clause_system:builtins() ++ Exports]).
