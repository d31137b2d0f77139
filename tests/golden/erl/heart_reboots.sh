mkfifo rebooted
for how in stop reboot halt; do
    HEART_NO_KILL=TRUE $EXEC erl -noinput -heart -pa "$BEAMS" -s heart_reboots main $how 2> /dev/null | grep '^{'
    [[ $how == stop ]] || cat rebooted
done
