$EXEC erl -noshell -pa "$BEAMS" -s peer_with_busy_boot main run
