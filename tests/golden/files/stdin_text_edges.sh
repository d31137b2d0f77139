for how in list binary chars; do
    printf '\xef\xbb\xbfa\r\n\xc3\xa9\rq\nz\r' | $PROGRAM $how
    printf 'a\n\xc3\xa9\nb\xff\xc3\xa9\nz\xc3' | $PROGRAM $how
done
printf 'a\nz\xc3' | $PROGRAM list
printf '1 2\r\n3\n4 5 6\nx\n' | $PROGRAM numbers
printf '{a,\nb}. c.\n' | $PROGRAM terms
