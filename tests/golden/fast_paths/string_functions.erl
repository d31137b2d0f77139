%% Generated calls of the functions of `string` that have fast paths, on text that they take and text that they decline.
%% no-gc-stress: it tries every character
-module(string_functions).
-export([main/1]).

main([]) ->
    main(["1500"]);
main([Count]) ->
    rand:seed(exsss, 1),
    Cases = [{text(), pattern(), separators(), rand:uniform(8) - 1, rand:uniform(5) - 1}
             || _ <- lists:seq(1, list_to_integer(Count))],
    Results = [calls(Case) || Case <- Cases],
    [io:format("~w ~w~n", [Name, erlang:phash2([Result || Row <- Results, {Called, Result} <- Row, Called =:= Name])])
     || Name <- lists:usort([Called || {Called, _} <- hd(Results)])],
    Long = binary:copy(<<"ab ">>, 100000),
    io:format("~w~n", [[erlang:phash2(calls({Text, "c", "ab", 290000, 3})) || Text <- [<<Long/binary, "c">>]]]),
    io:format("~w~n", [[Character || Character <- lists:seq(0, 16#4e10) ++ lists:seq(16#9ff0, 16#d7ff, 97) ++ lists:seq(16#ff00, 16#ffff),
                                     not agrees_with_tables([$a, Character, Character])]]).

%% unicode_util has no fast paths.
agrees_with_tables(Text) ->
    string:length(Text) =:= length(clusters(gc, Text)) andalso
        unicode:characters_to_nfc_list(Text) =:= lists:flatten(clusters(nfc, Text)).

clusters(Step, Text) ->
    case unicode_util:Step(Text) of
        [] -> [];
        [Cluster | Rest] -> [Cluster | clusters(Step, Rest)]
    end.

calls({Text, Pattern, Separators, Start, Length}) ->
    [call(string, Name, [Text | More])
     || {Name, More} <- [{length, []}, {slice, [Start]}, {slice, [Start, Length]}, {trim, []}, {trim, [leading, Separators]},
                         {trim, [trailing, Separators]}, {trim, [both, Separators]}, {chomp, []}, {lexemes, [Separators]},
                         {find, [Pattern]}, {split, [Pattern]}, {split, [Pattern, all]}, {uppercase, []}, {lowercase, []},
                         {casefold, []}]] ++
        [call(unicode, Name, [Text]) || Name <- [characters_to_nfc_list, characters_to_nfc_binary]].

call(Module, Name, Arguments) -> {Name, try apply(Module, Name, Arguments) catch error:_ -> failed end}.

text() ->
    Alphabet = pick(["ab ", "aZz@[`{A,\n ", "ab,åЖ€日", "a, \r\n", [$a, $b, $\s, $,, 16#30a, 16#1f1e6, 16#1f600]]),
    Characters = [pick(Alphabet) || _ <- lists:seq(2, rand:uniform(pick([4, 12, 80])))],
    Binary = unicode:characters_to_binary(Characters),
    <<_:3, Unaligned/binary>> = <<0:3, Binary/binary, Binary/binary>>,
    pick([Characters, Characters, Binary, Binary, Unaligned, Characters ++ [Binary]]).

pattern() ->
    Characters = pick(["a", "ab", "aa", " ", ", ", "å", "€日", "\n", "", [$a, 16#30a]]),
    pick([Characters, unicode:characters_to_binary(Characters)]).

separators() -> pick([" ", "a", ", ", "ab ", "å€ ", [], ["\r\n", $\n], [[$a, 16#30a], $b]]).

pick(Choices) -> lists:nth(rand:uniform(length(Choices)), Choices).
