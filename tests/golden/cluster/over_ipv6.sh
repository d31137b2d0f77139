MAPPER_RUNTIME=$EXEC
. "$(dirname "$0")/cluster.bash"
# shellcheck disable=SC2016 # The script that is edited expands these.
sed -i 's/-sname "$1@localhost"/-name "$1@::1"/; s/{127,0,0,1}/{0,0,0,0,0,0,0,1}/' bin/start_node
every_way -proto_dist inet6_tcp
