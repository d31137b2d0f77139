%% re: empty matches, time slices, native code, odd captures and bad arguments.
%% otp: 28
-module(regular_expression_edges).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    [
        ?SHOW(io_lib:format("~0p ~0p", [Pattern, Options]), re:run(Subject, Pattern, Options))
     || {Subject, Pattern, Options} <- [
            {"cat", "(|at)", [global]},
            {"ab", "\\b", [global]},
            {"aa", "a\\K", [global]},
            {"ab", "(?=b)|b", [global]},
            {"a\r\nb", "", [global, {newline, crlf}]},
            {<<"é!"/utf8>>, "", [global, unicode]},
            {"aab", "a", [global, anchored]},
            {"aa", "a", [global, {capture, all_but_first}]},
            {"aa", "a", [global, {capture, []}]},
            {"a", "a", [{capture, all_names}]},
            {"b", "(a)?(b)(c)?", [{capture, [3, 9, "x", <<"y">>, 2], binary}]},
            {"b", "(?<n>a)|(?<n>b)", [dupnames, {capture, all_names}]},
            {<<"é"/utf8>>, "\\C", [unicode, {capture, all, list}]},
            {"a", "(", [report_errors]},
            {"a", "a", [{offset, 2}]},
            {"a", "a", [{offset, 2}, global]},
            {"a", "a", [{capture, [-1]}]},
            {"a", "a", [unknown]},
            {<<255>>, "a", [unicode]},
            {<<"é"/utf8>>, "a", [unicode, {offset, 1}]},
            {[256], "a", []},
            {"aaaaaaaaaaaaaz", "(a+)*z", [{match_limit_recursion, 5}, report_errors]}
        ]
    ],
    {ok, Letter} = re:compile("a"),
    ?SHOW("compile option too late", re:run("a", Letter, [caseless])),
    ?SHOW("run option too early", re:compile("a", [global])),
    ?SHOW("forged pattern", re:run("a", setelement(5, Letter, <<1, 2, 3>>))),
    {ok, Exported} = re:compile([16#3A9, $+], [export, unicode, caseless]),
    ?SHOW("import", re:run([16#3C9], re:import(binary_to_term(term_to_binary(Exported))))),
    ?SHOW("the same when hot", lists:usort([re:run("xab", "(a)(z)?(b)") || _ <- lists:seq(1, 500)])),
    Long = binary:copy(<<"é"/utf8>>, 5000),
    ?SHOW("over many time slices", erlang:phash2(re:run(Long, "|.", [global, unicode]))),
    ?SHOW("deeper than the native stack", re:run(binary:copy(<<"ab">>, 200000), "^(?:(a)|(b))*$", [{capture, first}])).
