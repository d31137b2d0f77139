%% Greets the world, or whoever is named: tools/run examples/hello.erl Joe Robert Mike
-module(hello).
-export([main/1]).

-spec main([string()]) -> ok.
main([]) ->
    main(["world"]);
main(Names) ->
    lists:foreach(fun(Name) -> io:format("Hello, ~ts!~n", [Name]) end, Names).
