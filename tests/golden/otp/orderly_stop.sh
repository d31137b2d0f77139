export ERL_CRASH_DUMP_SECONDS=0
for how in stop crash link; do
    : >stopped
    $PROGRAM $how >/dev/null 2>&1
    echo "$how: $?"
    [ $how = link ] || cat stopped
done
