ulimit -n 64
$PROGRAM
