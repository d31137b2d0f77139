. "$(dirname "$0")/build.bash"
build_nif queues_and_text
$PROGRAM
