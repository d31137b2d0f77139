MAPPER_RUNTIME=$EXEC
. "$(dirname "$0")/cluster.bash"
ask() {
    echo "== epmd $*"
    $EXEC epmd "$@" 2>&1 | sed -E 's/port [0-9]+/port N/'
    echo "status ${PIPESTATUS[0]}"
}
ask -names
coproc start_peer two
read -r ready <&"${COPROC[0]}" && echo "$ready"
ask -names
ask -stop two
ask -kill
$PROGRAM
echo >&"${COPROC[1]}"
while epmd -names | grep -q '^name '; do sleep 0.02; done
ask -kill
wait
ask -names
