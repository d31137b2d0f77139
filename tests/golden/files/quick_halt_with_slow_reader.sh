mkfifo unread
$PROGRAM 7<> unread | { sleep 0.3; wc -c; }
