mkdir -p libs/shop-1/ebin libs/shop-2/priv
echo 'no archive' > libs/broken-1.ez
$EXEC erl -noshell -pa "$BEAMS" -s code_archives main build
$EXEC erl -noshell -pa libs/shop-2.ez/shop-2/ebin -s code_archives main look
$EXEC erl -noshell -code_path_choice relaxed -pa libs/shop-2/ebin -s code_archives origin -s erlang halt
ERL_LIBS=libs $EXEC erl -noshell -s code_archives origin -s erlang halt
rm -r libs/shop-2
ERL_LIBS=libs $EXEC erl -noshell -s code_archives origin -s erlang halt
$EXEC escript tool as escript
