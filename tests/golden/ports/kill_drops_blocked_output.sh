mkfifo unread
$PROGRAM 3<>unread
echo "status $?"
