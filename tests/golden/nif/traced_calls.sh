. "$(dirname "$0")/build.bash"
build_nif traced_calls
$PROGRAM
