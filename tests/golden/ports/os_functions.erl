%% The environment, the search for executables, and the options and errors of os:cmd.
%% no-gc-stress: each collection would scan a stack as deep as a command of 200,000 characters
-module(os_functions).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    true = os:putenv("CLAUSE_TEST", "a=b c"),
    show("read back", {os:getenv("CLAUSE_TEST"), lists:keyfind("CLAUSE_TEST", 1, os:env())}),
    show("listed", lists:member("CLAUSE_TEST=a=b c", os:getenv())),
    show("inherited", os:cmd("echo $CLAUSE_TEST")),
    true = os:putenv("CLAUSE_TEST", ""),
    show("empty", os:getenv("CLAUSE_TEST", default)),
    true = os:putenv(["CLAUSE", $_, "TEST"], ["/a", ":", [[], "/b"]]),
    show("nested", os:getenv(["CLAUSE_", "TEST"])),
    [show("bad value", attempt(fun() -> os:putenv("CLAUSE_TEST", Value) end)) || Value <- [[a], [<<"a">>], ["a", [0]]]],
    true = os:unsetenv("CLAUSE_TEST"),
    show("removed", {os:getenv("CLAUSE_TEST"), os:getenv("CLAUSE_TEST", default)}),
    [show("bad name", attempt(fun() -> os:putenv(Name, "x") end)) || Name <- ["", "A=B", [$A, 0, $B], name]],
    "" = os:cmd("mkdir -p a/tool b; touch a/plain b/plain b/tool; chmod +x b/plain b/tool"),
    show("search", [os:find_executable(Name, "a:b") || Name <- ["tool", "plain", "missing"]]),
    show("empty entry", os:find_executable("b/tool", "a:")),
    show("absolute", [os:find_executable(Name, "") || Name <- ["/bin/sh", "/bin"]]),
    show("max_size", os:cmd("yes 2> /dev/null", #{max_size => 5})),
    show("long script", os:cmd("echo start #" ++ lists:duplicate(200000, $x) ++ "\necho end")),
    show("trailing zeros", os:cmd("echo a\0\0")),
    show("inner zero", attempt(fun() -> os:cmd("echo a\0b") end)),
    show("bad options", attempt(fun() -> os:cmd("true", list_to_atom("none")) end)),
    show("version", [is_integer(Part) || Part <- tuple_to_list(os:version())]),
    show("own pid", os:cmd("kill -0 " ++ os:getpid())).
