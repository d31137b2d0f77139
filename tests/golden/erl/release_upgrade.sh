$EXEC erl -noshell -pa "$BEAMS" -s release_upgrade main build
RELDIR=$PWD/rel $EXEC erl -noinput -pa "$BEAMS" -boot rel/1/start -config rel/1/sys -s release_upgrade main run
