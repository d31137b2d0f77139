%% Arguments reach a program as they were given. For a batch file they stay text, or are refused.
%% only-windows: only there is a command line one string, which each program splits for itself
%% args: "é 日本 😀" "a \"quoted\" word" ""
-module(quoting).
-export([main/1]).
-include("itself.hrl").

main(["child" | Arguments]) ->
    io:format("~w.", [Arguments]);
main(Own) ->
    [io:format("own: ~ts~n", [[$<, Argument, $>]]) || Argument <- Own],
    Hard = ["", " ", "a b", "a\tb", "a\nb", "\"", "\"\"", "a\"b", "\\", "a\\", "a b\\", "a b\\\\", "\\\"", "\\\\\"x",
            "*", "?.*", "%PATH%", "^&|<>", "'", "é", "日本 語", "😀", "＂", lists:duplicate(5000, $x)],
    {0, Text} = collect(start(["child" | Hard], [])),
    {ok, Tokens, _} = erl_scan:string(binary_to_list(Text)),
    show("all arrive unchanged", erl_parse:parse_term(Tokens) =:= {ok, Hard}),
    show("too long", try start([lists:duplicate(40000, $x)], []) catch error:Reason -> Reason end),

    ok = file:make_dir("with space"),
    ok = file:write_file("with space/show.bat", "@echo %1\r\n"),
    ok = file:write_file("show.cmd", "@echo %1\r\n"),
    Arguments = ["plain", "a b", "", "& echo > made", "| echo > made", "^", "(a)", "!PATH!", "a=b,c;d",
                 "\"& echo > made", "%PATH%", "a\r\necho > made"],
    [show(io_lib:format("~0p", [Argument]), batch("with space/show.bat", Argument)) || Argument <- Arguments],
    %% Windows ignores the case of a name, and dots and spaces at its end.
    [show(Name, batch(Name, "%PATH%")) || Name <- ["show.cmd", "SHOW.CMD", "show.cmd. .", "show"]],
    show("as a command line", collect(open_port({spawn, "./show \"a b\""}, [binary, exit_status]))),
    show("nothing else ran", not filelib:is_file("made")).

batch(File, Argument) ->
    try open_port({spawn_executable, File}, [{args, [Argument]}, binary, exit_status]) of
        Port -> string:trim(element(2, collect(Port)))
    catch
        error:Reason -> Reason
    end.
