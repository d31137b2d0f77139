%% Each function is made hot on one kind of input, and then meets another, so that native code hands its frame, with
%% those of the functions inlined into it, back to the interpreter.
-module(wrong_guesses).
-export([main/1, name/1]).

-define(ROUNDS, 12000).

main(_) ->
    show(overflow, fun(N) -> outer(N, [kept]) end, 3, [1 bsl 58, 1 bsl 80, 1.5, atom]),
    show(floats, fun(X) -> scale(3, X, {X}) end, 1.5, [2, 1.0e308, atom]),
    show(shapes, fun bump/1, #{count => 1, name => a},
         [#{a => 0, count => 1}, #{count => 1}, #{name => a}, maps:from_keys([count | lists:seq(1, 40)], 1), list]),
    show(bits, fun(Bits) -> total(Bits, 0) end, <<"text">>,
         [unaligned(<<"text">>), <<"é€𐍈"/utf8>>, <<255>>, <<1:3>>, binary:copy(<<"a">>, 100)]),
    show(callbacks, fun(Module) -> {Module:name(1)} end, ?MODULE, [lists, 42]),
    show(funs, fun(Fun) -> [Fun(1) | tail] end, fun(N) -> N + 1 end, [fun(N) -> -N end, fun erlang:'bnot'/1]),
    show(half_built, fun half_built/1, 1, [2, 3]).

name(N) -> {name, N}.

show(Name, Fun, Usual, Others) ->
    [First] = lists:usort([Fun(Usual) || _ <- lists:seq(1, ?ROUNDS)]),
    [Later] = lists:usort([[attempt(Fun, Other) || Other <- Others] || _ <- lists:seq(1, 500)]),
    First = Fun(Usual),
    io:format("~s: ~w~n", [Name, [First | Later]]).

attempt(Fun, Input) ->
    try Fun(Input) catch error:Reason -> {error, if is_tuple(Reason) -> element(1, Reason); true -> Reason end} end.

outer(N, Kept) -> {middle({N, Kept}), Kept}.
middle({N, Kept}) -> [inner(N) + 1 | Kept].
inner(N) -> N * 8.

scale(0, X, Kept) -> {X, Kept};
scale(N, X, Kept) -> scale(N - 1, X * 2.5, Kept).

bump(#{count := Count} = Map) -> {map_size(Map), map_get(count, Map#{count := Count + 1})};
bump(_) -> no_count.

unaligned(Binary) ->
    <<_:3, Rest/binary>> = <<0:3, (binary:copy(Binary, 30))/binary>>,
    Rest.

total(<<Character/utf8, Rest/binary>>, Total) -> total(Rest, Total + Character);
total(Rest, Total) -> {Total, Rest}.

%% On the usual path the pair is never built, so leaving that path must build it.
half_built(N) ->
    Pair = pair(N),
    case N of
        1 -> element(1, Pair);
        2 -> Pair;
        3 -> setelement(2, Pair, changed)
    end.

pair(N) -> {N, [N, {N * 1.5}]}.
