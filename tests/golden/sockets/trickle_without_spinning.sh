ERL_FLAGS='+sbwt none' $PROGRAM server &
until [ -e port ]; do sleep 0.01; done
$PROGRAM client "$(cat port)"
wait $!
