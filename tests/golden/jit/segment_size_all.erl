%% The compiler writes `all` for a segment without a size, but a program cannot pass that atom as one.
-module(segment_size_all).
-export([main/1, build/2, take/2]).

main(_) ->
    show(),
    [{build(<<"abc">>, 2), take(<<"abc">>, 2)} || _ <- lists:seq(1, 500)],
    show().

show() ->
    [io:format("~w ~w ~w~n", [Size, build(<<"abc">>, Size), take(<<"abc">>, Size)]) || Size <- [3, all, undefined]].

build(Binary, Size) ->
    try <<0, Binary:Size/binary, Binary/binary>> catch error:Reason -> Reason end.

take(Binary, Size) ->
    case Binary of
        <<Part:Size/binary>> -> Part;
        _ -> no_match
    end.
