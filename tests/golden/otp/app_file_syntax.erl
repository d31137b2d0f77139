%% An .app file may be written in all of Erlang's term syntax, and a faulty one gives the controller's own error.
-module(app_file_syntax).
-export([main/1]).

main(_) ->
    true = code:add_patha("."),
    Values = [
        "[]", "{}", "[ [ ], { } , [[{a}]] ]", "[a, % comment ]\n b]", "{0, -12, 007, 99999999999999999999}",
        "576460752303423488", "['A b', '', a@B_1, 'end', \"\", \"it's 100%\"]", "\"a\\n\\\"\"", "'a\\'b'",
        "\"a\" \"b\"", "\"two\nlines\"", "[a | b]", "1.5", "1_000", "16#ff", "- 1", "+1", "$a", "<<\"b\">>",
        "#{a => 1}", "fun lists:sort/1", "(a)", "\"caf\xc3\xa9\"",
        "[a,]", "[,a]", "[a b]", "[a}", "[[]a]", "end", "Variable", "-", "'open", lists:duplicate(256, $a)
    ],
    [load(lists:sublist(Value, 40), ["{application, sample, [{env, [{key, ", Value, "}]}]}.\n"]) || Value <- Values],
    Files = [
        "%% Heading\r\n{application,\tsample, [{env, [{key, 1}]}]}.% end", "{application, sample, []}",
        "{application, sample, []}.x", "{application, sample, []}, a.", "{application, sample, [{mod, 1}]}.",
        "{application, sample, nothing}.", "{application, sample, [{included_applications, [absent]}]}.", "sample."
    ],
    [load(File, File) || File <- Files],
    ok = file:write_file("sample.app", "{application, sample, []}."),
    io:format("~p~n", [[application:load(Name) || Name <- [sample, sample, absent]]]).

load(Label, Text) ->
    ok = file:write_file("sample.app", Text),
    Result =
        case application:load(sample) of
            ok -> application:get_env(sample, key);
            {error, Reason} -> {error, element(1, Reason)}
        end,
    application:unload(sample),
    io:format("~0p: ~w~n", [[Byte || Byte <- Label, Byte < 128], summary(Result)]).

%% The wording of a syntax error differs between releases.
summary({error, Text}) when is_list(Text) -> {error, text};
summary(Result) -> Result.
