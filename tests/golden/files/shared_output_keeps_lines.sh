both() {
    $PROGRAM a &
    $PROGRAM b
    wait
}
count_whole_reports() { paste - - | grep -cE '^(a{99}.a{99}|b{99}.b{99})$'; }
both | { sleep 0.2; count_whole_reports; }
both >> file
count_whole_reports < file
