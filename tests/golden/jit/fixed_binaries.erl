%% Binaries of fixed-size integers are built inline once hot. They must equal those built with sizes known only at run time.
-module(fixed_binaries).
-export([main/1, size/1]).
-compile({no_auto_import, [size/1]}).

main(_) ->
    Numbers = [0, 1, -1, 127, 128, 255, 256, -129, 16#123456789abcde, -16#123456789abcde, (1 bsl 60) - 1, -(1 bsl 60),
               1 bsl 60, -(1 bsl 70), 16#fedcba9876543210],
    Pairs = [{A, B} || _ <- lists:seq(1, 20), A <- Numbers, B <- Numbers],
    io:format("made: ~p~n", [[Pair || {A, B} = Pair <- Pairs, fixed(A, B) =/= varying(A, B)]]),
    Appended = lists:foldl(fun({A, B}, Binary) -> append(Binary, A, B) end, <<>>, Pairs),
    io:format("appended: ~p~n", [Appended =:= list_to_binary([varying(A, B) || {A, B} <- Pairs])]),
    Comprehended = << <<A:64/little, B:3, A:13, "ab", B:24>> || {A, B} <- Pairs >>,
    io:format("comprehended: ~p~n", [erlang:crc32(Comprehended)]),
    io:format("characters: ~w~n", [lists:usort([<<1, C/utf8, 2:16>> || _ <- lists:seq(1, 500), C <- [$a, 127, 128, 955]])]),
    io:format("refused: ~p~n", [try fixed(1, ?MODULE:size(atom)) catch error:Reason -> Reason end]).

size(Size) -> Size.

fixed(A, B) ->
    [<<A:8, B:64, A:16/little, B:1, A:7, "text", A:64/little, B:4, A:12, B:40/signed>>, <<A:56, B:24/little>>].

append(Binary, A, B) ->
    <<Binary/binary, A:8, B:64, A:16/little, B:1, A:7, "text", A:64/little, B:4, A:12, B:40/signed, A:56, B:24/little>>.

varying(A, B) ->
    One = ?MODULE:size(1),
    [<<A:(8 * One), B:64, A:16/little, B:1, A:7, "text", A:64/little, B:4, A:12, B:40/signed>>,
     <<A:(56 * One), B:24/little>>].
