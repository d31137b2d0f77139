. "$(dirname "$0")/build.bash"
build_nif library
$PROGRAM
