ulimit -S -n 64
ulimit -H -n 256
$PROGRAM
