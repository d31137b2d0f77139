. "$(dirname "$0")/cluster.bash"
one_way both "$EXEC" "$EXEC"
