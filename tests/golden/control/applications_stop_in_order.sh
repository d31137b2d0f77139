{ $PROGRAM term 2> errors; } 2> /dev/null
echo "SIGTERM: status $?, $(cat stopped), $(wc -c < errors) bytes of errors"
$PROGRAM table
rm stopped
{ $PROGRAM twice; } 2> /dev/null
echo "twice: status $?"
$PROGRAM pipe 2> errors | head -n 1
echo "closed pipe: status ${PIPESTATUS[0]}, $(cat stopped), $(wc -c < errors) bytes of errors"
$PROGRAM usr1 2>&1
echo "SIGUSR1: status $?"
$PROGRAM no_server
echo "SIGUSR1 without a server: status $?"
$PROGRAM handler 2> /dev/null
echo "own handler: status $?"
