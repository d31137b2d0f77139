report() {
    echo "$1: status $2, $(cat printed) $(cat held) $(cat orphan) $(wc -c < whole)"
    rm printed held orphan whole
}
for way in return unflushed stop message TERM HUP USR1; do
    { env --default-signal=HUP sh -c "exec $PROGRAM $way" > printed; } 2> /dev/null
    report $way $?
done
$PROGRAM closed_output | head -n 1 > printed
report "closed output" "${PIPESTATUS[0]}"
$PROGRAM closed_error 2>&1 > printed | head -n 1 > /dev/null
report "closed error" "${PIPESTATUS[0]}"
