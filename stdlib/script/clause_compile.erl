%% stdlib/script/clause_compile.erl: compiles a script. It is the main module of a VM that clause-vm starts for this
%% alone (see vm/script/translation.h), whose program path is the script's.
-module(clause_compile).

-export([main/1, deliver/2]).

-type forms() :: [erl_parse:abstract_form() | erl_parse:form_info()].

%% The source has lost its #! line, if it had one, and is in a file that does not change.
-record(script, {name :: string(), source :: string(), first_line :: pos_integer()}).

-spec main([string()]) -> no_return().
main([Source, FirstLine]) ->
    Script = #script{name = script_name(), source = Source, first_line = list_to_integer(FirstLine)},
    Forms = complete(read(Script), Script#script.name),
    case compile:noenv_forms(Forms, [return, {source, Script#script.name}]) of
        {ok, _Module, Beam, Warnings} ->
            Marks = [Mark || not is_cacheable(Forms, Script), Mark <- [<<"uncacheable">>, <<"true">>]],
            Text = unicode:characters_to_binary(describe(Warnings, "Warning: ", Script)),
            ?MODULE:deliver(Beam, [<<"warnings">>, Text | Marks]);
        {error, Errors, Warnings} ->
            io:put_chars(standard_error, [describe(Errors, "", Script), describe(Warnings, "Warning: ", Script)]),
            halt(1)
    end.

%% A name that is not in the system's encoding is taken byte by byte.
script_name() ->
    case init:get_plain_arguments() of
        [Name | _] when is_list(Name) -> Name;
        _ -> binary_to_list(clause_system:program_path())
    end.

%%% Reading

-spec read(#script{}) -> forms().
read(#script{name = Name, source = Source, first_line = Line}) ->
    {ok, File} = file:open(Source, [read]),
    Module = default_module(Name),
    Macros = [{'MODULE', Module, redefine}, {'MODULE_STRING', atom_to_list(Module), redefine}],
    Encoding = default_encoding(Source, Line),
    Options = [{name, Name}, {location, {Line, 1}}, {macros, Macros}, {default_encoding, Encoding}],
    {ok, Preprocessor} = epp:open([{fd, File} | Options]),
    Forms = epp:parse_file(Preprocessor),
    ok = epp:close(Preprocessor),
    ok = file:close(File),
    Forms.

%% A coding comment counts in the first two lines, as in any source, and also in the two that follow a script's header.
default_encoding(_Source, 1) ->
    epp:default_encoding();
default_encoding(Source, _FirstLine) ->
    {ok, Text} = file:read_file(Source),
    Body = re:replace(Text, "\\A(%(?!%!).*\\n)?(%%!.*\\n)?", "", [{return, binary}]),
    case epp:read_encoding_from_binary(Body) of
        none -> epp:default_encoding();
        Encoding -> Encoding
    end.

default_module(Name) -> list_to_atom(lists:sublist(filename:rootname(filename:basename(Name)), 200) ++ "__escript").

%% Adds the -module and the -export that a script may leave out.
complete(Forms, Name) ->
    Start = erl_anno:new({1, 1}),
    Exported = lists:append([Functions || {attribute, _, export, Functions} <- Forms]),
    Export = [{attribute, Start, export, [{main, 1}]} || not lists:member({main, 1}, Exported)],
    case lists:splitwith(fun(Form) -> not is_module_attribute(Form) end, Forms) of
        {Before, [Module | After]} -> Before ++ [Module | Export] ++ After;
        {[File | Rest], []} -> [File, {attribute, Start, module, default_module(Name)} | Export] ++ Rest
    end.

is_module_attribute({attribute, _, module, _}) -> true;
is_module_attribute(_) -> false.

%%% What the result depends on

%% The VM notes each file that the compiler looks for. But the path of an included file may start with an environment
%% variable, and a transform may depend on anything.
is_cacheable(Forms, #script{name = Name, source = Source}) ->
    Files = lists:usort([Source | [File || {attribute, _, file, {File, _}} <- Forms, File =/= Name, is_on_disk(File)]]),
    UsesVariable = fun({_, Text}) -> re:run(Text, <<"include(_lib)?\\s*\\(?\\s*(%.*\\s*)*~?\"\\$">>) =/= nomatch end,
    Transforms = [Module || {Module, File} <- code:all_loaded(), is_on_disk(File),
                            Kind <- [parse_transform, core_transform], erlang:function_exported(Module, Kind, 2)],
    Transforms =:= [] andalso not lists:any(UsesVariable, contents_of(Files)).

is_on_disk(File) -> is_list(File) andalso not lists:prefix(code:root_dir() ++ "/", File).

%% A -file attribute may name a file that does not exist.
contents_of(Files) ->
    [{File, Contents} || File <- Files, filelib:is_regular(File), {ok, Contents} <- [file:read_file(File)]].

%%% Messages

describe(Findings, Prefix, Script) ->
    [[place(File, Location), Prefix, Module:format_error(What), $\n, quotation(File, Location, Script)]
     || {File, InFile} <- Findings, {Location, Module, What} <- InFile].

place(File, {Line, Column}) -> io_lib:format("~ts:~w:~w: ", [File, Line, Column]);
place(File, Line) when is_integer(Line) -> io_lib:format("~ts:~w: ", [File, Line]);
place(File, _) -> [File, ": "].

quotation(Name, {Line, Column}, #script{name = Name, source = Source, first_line = First}) ->
    quote_line(Source, Line - First + 1, Column);
quotation(File, {Line, Column}, _Script) ->
    quote_line(File, Line, Column);
quotation(_File, _Location, _Script) ->
    [].

quote_line(File, Number, Column) ->
    Lines = [Line || {_, Text} <- contents_of([File]), Line <- binary:split(Text, [<<"\r\n">>, <<"\n">>], [global])],
    case Number >= 1 andalso Number =< length(Lines) andalso unicode:characters_to_list(lists:nth(Number, Lines)) of
        [_ | _] = Line ->
            Indent = lists:map(fun blank/1, lists:sublist(Line, Column - 1)),
            ["  | ", Line, "\n  | ", Indent, "^\n"];
        _ ->
            []
    end.

blank($\t) -> $\t;
blank(_) -> $\s.

%%% Builtins

%% Hands the module to the VM that asked for it, and ends this one. The properties are names and values in turn.
-spec deliver(binary(), [binary()]) -> no_return().
deliver(_Beam, _Properties) -> erlang:nif_error(undefined).
