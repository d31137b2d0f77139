. "$(dirname "$0")/cluster.bash"
every_way "$@"
