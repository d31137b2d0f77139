%% stdlib/file/clause_file_terms.erl: reading a file of terms or of expressions, for file:consult/1, eval/1, script/1
%% and their kin.
-module(clause_file_terms).

-export([read/2]).

%% Takes the result of file:open/2, or that of file:path_open/3, whose full name then ends the result. Closes the file.
-spec read({ok, pid()} | {ok, pid(), file:filename_all()} | {error, term()},
           terms | {effects | value, erl_eval:binding_struct()}) -> ok | tuple().
read({ok, File}, Purpose) ->
    _ = epp:set_encoding(File),
    Result = case Purpose of
                 terms -> terms(File, 1, []);
                 {Wanted, Bindings} -> conclude(Wanted, evaluate(File, 1, Bindings, none))
             end,
    _ = file:close(File),
    Result;
read({ok, File, FullName}, Purpose) ->
    case read({ok, File}, Purpose) of
        ok -> {ok, FullName};
        {ok, Value} -> {ok, Value, FullName};
        Error -> Error
    end;
read(Error, _) ->
    Error.

terms(File, Line, Terms) ->
    case io:read(File, '', Line) of
        {ok, Term, NextLine} -> terms(File, NextLine, [Term | Terms]);
        {eof, _} -> {ok, lists:reverse(Terms)};
        {error, Reason, _} -> {error, Reason};
        Error -> Error
    end.

%% Evaluation goes on after an error, but the first error is the outcome.
evaluate(File, Line, Bindings, Outcome) ->
    case io:parse_erl_exprs(File, '', Line) of
        {ok, Expressions, NextLine} ->
            try erl_eval:exprs(Expressions, Bindings) of
                {value, Value, NextBindings} -> evaluate(File, NextLine, NextBindings, update(Outcome, {ok, Value}))
            catch
                Class:Reason:Stack ->
                    Failure = {error, {NextLine, file, {Class, Reason, Stack}}},
                    evaluate(File, NextLine, Bindings, update(Outcome, Failure))
            end;
        {error, Reason, NextLine} ->
            evaluate(File, NextLine, Bindings, update(Outcome, {error, Reason}));
        {eof, LastLine} ->
            {Outcome, LastLine};
        Error ->
            {update(Outcome, Error), Line}
    end.

update({error, _} = First, _) -> First;
update(_, Latest) -> Latest.

conclude(_, {{error, _} = Error, _}) -> Error;
conclude(effects, _) -> ok;
conclude(value, {none, Line}) -> {error, {Line, file, undefined_script}};
conclude(value, {Result, _}) -> Result.
