. "$(dirname "$0")/build.bash"
build_nif long_call_caller
$PROGRAM
