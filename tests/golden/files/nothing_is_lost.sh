$PROGRAM
$PROGRAM hold log
cat log
{ $PROGRAM print >/dev/full; } 2>&1
echo "status: $?"
$PROGRAM order 2>&1 | cat

mkfifo pipe
$PROGRAM busy >pipe &
head -n 1 pipe
kill $!
