%% Generated calls of io_lib:format/2. The fast path must give OTP's very nesting, which format/3 shows: it has none.
-module(formats).
-export([main/1]).

main([]) ->
    main(["4000"]);
main([Count]) ->
    rand:seed(exsss, 1),
    Calls = [lists:unzip([field() || _ <- lists:seq(1, rand:uniform(2))]) || _ <- lists:seq(1, list_to_integer(Count))],
    [compare(lists:flatten(Format), lists:append(Arguments)) || {Format, Arguments} <- Calls],
    [compare(Format, Arguments) || Format <- ["~", "~w", <<"a~w">>, 'a~w', ["~w"], [$a | b], "~.w", "~*w", "~t", [-1]],
                                   Arguments <- [[], [1], [1, 2], [1 | 2], x]],
    io:format("~w~n", [io_lib:format("~s: ~5b ~-7s|~2..0w ~.2f ~.16B~n", [<<"a">>, -12, ["x", <<"y">>], 7, 0.125, 255])]).

compare(Format, Arguments) ->
    Fast = try io_lib:format(Format, Arguments) catch error:Reason -> Reason end,
    Plain = try io_lib:format(Format, Arguments, []) catch error:Other -> Other end,
    Fast =:= Plain orelse io:format("~w differs: ~w~n", [{Format, Arguments}, {Fast, Plain}]).

field() ->
    {Letter, Arguments} = pick([{"n", []}, {"~", []}, {"c", [integer()]}, {"tc", [integer()]}, {"b", [integer()]},
                                {"B", [integer()]}, {"f", [float()]}, {"s", [text(2)]}, {"ts", [text(2)]}, {"s", [atom()]},
                                {"w", [any()]}, {"p", [any()]}, {"tp", [any()]}, {pick(["b", "f", "s"]), [any()]}]),
    Layout = pick(["", "", "", "3", "-8", "21", "0", "-", ".1", ".3", ".16", "12.2", "-12.36._", "9..0", "4.."]),
    {[pick(["", "a", "å€\t"]), $~, Layout, Letter], Arguments}.

any() -> pick([integer(), float(), atom(), {1}, "text"]).

integer() -> pick([0, -1, $a, 200, 16#20ac, rand:uniform(100000) - 50000, -(1 bsl 60), 1 bsl 64]).

float() ->
    pick([0.0, 0.5, 0.125, -0.004, 9.9996, 999.96, 1.0e19, 1.0e300, rand:uniform(9999) / 1000,
          rand:normal() * math:pow(10, rand:uniform(44) - 22)]).

atom() -> pick([ok, 'Capital', 'two words', '', 'maybe', 'fun', node@Host_1, 'å']).

text(0) -> pick(["", "abc", <<>>, <<"de">>, "å", "€", <<"å"/utf8>>, <<"å">>, <<1:3>>, [$f | <<"g">>]]);
text(Depth) -> pick([text(0), [text(Depth - 1), $h, text(Depth - 1)]]).

pick(Choices) -> lists:nth(rand:uniform(length(Choices)), Choices).
