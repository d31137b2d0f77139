%% Matches that take longer than a time slice give the same results as short ones.
-module(long_matches).
-export([main/1]).

%% From each place in a run of words, the pattern reads to the end of the run and only then fails.
-define(PATTERN, "(\\w+ ?)*+(?<stop>[.;])(x)?").

main(_) ->
    Run = <<(binary:copy(<<"ab ">>, 2000))/binary, "!">>,
    Text = <<Run/binary, "one two.", Run/binary, "three;x", Run/binary>>,
    show(first, re:run(Text, ?PATTERN)),
    show(none, re:run(Run, ?PATTERN)),
    show(global, re:run(Text, ?PATTERN, [global, {capture, all, binary}])),
    show(offset, re:run(Text, ?PATTERN, [{offset, 6020}, {capture, [stop, 3], list}])),
    show(unaligned, re:run(unaligned(Text), ?PATTERN, [{capture, first, binary}])),
    show(unicode, re:run(<<Run/binary, "né."/utf8>>, ?PATTERN, [unicode, ucp, {capture, first, list}])),
    show(own_limit, re:run(Text, ?PATTERN, [{match_limit, 5000000}, {capture, first, binary}])),
    show(over_limit, re:run(<<(binary:copy(<<"a">>, 40))/binary, "!">>, "^(a+)+$",
                            [{match_limit, 5000000}, report_errors])),
    show(empty_matches, re:run(Text, "(?=(\\w+ ?)*+;)(?=three)", [global, {capture, first}])),
    show(deep_pattern, re:run(Text, ?PATTERN "(?=z){0,1000}", [{capture, first}])),
    try
        re:run(<<(binary:copy(<<"é"/utf8>>, 20000000))/binary, 255>>, "x", [unicode])
    catch
        error:badarg:Trace -> show(not_utf8, [{Module, Name} || {Module, Name, _, _} <- lists:sublist(Trace, 1)])
    end,
    Parent = self(),
    Workers = [spawn_link(fun() -> Parent ! {self(), re:run(Text, ?PATTERN, [{offset, N}])} end) || N <- [0, 1, 6005]],
    show(at_once, [receive {Worker, Result} -> Result end || Worker <- Workers]).

unaligned(Bytes) ->
    <<_:3, Same/binary>> = <<0:3, Bytes/binary>>,
    Same.

show(Label, Value) -> io:format("~s: ~w~n", [Label, Value]).
