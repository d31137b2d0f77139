%% Printing a format gives what io_lib:format/2 gives, on both sides of the short cut for plain ones.
-module(plain_formats).
-export([main/1]).

main(_) ->
    ok = io:setopts([{encoding, unicode}]),
    [print(Format, Arguments) || {Format, Arguments} <- [
        {"text ~~ ~n", []}, {<<"binary ~b~n">>, [-7]}, {'atom~n', []}, {[955, $\n], []}, {<<233, $\n>>, []},
        {"~w ~p ~B ~tp~n", [0, -12, 34, 5]}, {"~b ~p~n", [1 bsl 70, 1.5]}, {"~5b|~-3s|~n", [42, "a"]},
        {"~s ~s ~s~n", [atom, <<"binary">>, ["deep", [<<" list">>]]]}, {"~s~n", [[$a | <<"tail">>]]},
        {"~s ~s ~s~n", [[233], <<233>>, list_to_atom([233])]},
        {"~ts ~ts ~ts~n", [[955], <<955/utf8>>, list_to_atom([955])]}, {"~ts~n", [<<233>>]},
        {"~s~n", [[955]]}, {"~s~n", [42]}, {"~b~n", [a]}, {"~s~n", []}, {"~n", [extra]}, {"~", []}, {"~t", []},
        {"~s~n", [[atom]]}, {"~ts~n", [[-1]]}, {"~b~n", [1 | 2]}]].

print(Format, Arguments) ->
    try io:format(Format, Arguments) catch error:badarg -> io:put_chars("badarg\n") end.
