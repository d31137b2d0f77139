exec 2> /dev/null
mkfifo stuck lifeline
for signal in INT TERM; do
    $PROGRAM signalled $signal
    echo "status $?"
done
$PROGRAM handled
echo "status $?"
$PROGRAM blocked 7<> stuck
echo "with blocked output: status $?"

# The reader of the lifeline ends only when the child that holds it has been killed.
for ending in "" "signalled TERM" endless unflushed; do
    cat lifeline &
    read -ra words <<< "$ending"
    $PROGRAM doomed "${words[@]}" | head -n 1 > /dev/null
    echo "child killed after '$ending', status ${PIPESTATUS[0]}"
    wait
done
