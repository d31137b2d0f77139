. "$(dirname "$0")/build.bash"
build_nif tracer_module
$PROGRAM
