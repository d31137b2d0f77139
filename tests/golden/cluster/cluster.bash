# Sourced by the cases of this folder: a private epmd and cookie, and commands that start nodes.
export HOME=$PWD PATH=$PWD/bin:$PATH
# A node on Clause puts its own erl first on the path of the programs that it starts.
export OTP_PATH=$PATH
(umask 277; printf biscuit > .erlang.cookie)

# epmd runs on $MAPPER_RUNTIME, or on OTP if that is empty. It ends at once if its port is taken, and then another port
# is tried.
until grep -qs 'entering the main select\|epmd: listening' epmd.log; do
    if ! kill -0 "$epmd" 2> /dev/null; then
        export ERL_EPMD_PORT=$((10000 + RANDOM % 6000))
        $MAPPER_RUNTIME epmd -d -d -address 127.0.0.1 -port $ERL_EPMD_PORT > epmd.log 2>&1 &
        epmd=$!
    fi
    sleep 0.02
done
trap 'kill $epmd 2> /dev/null' EXIT

# `start_node NAME FLAG...` runs NAME@localhost on $RUNTIME, or on OTP if that is empty.
# `start_peer NAME FLAG...` is a node that prints "ready" and lasts until its input ends.
mkdir bin
cat > bin/start_node <<'SCRIPT'
#!/bin/bash
PATH=$OTP_PATH
exec timeout --foreground -s KILL 150 $RUNTIME erl -noshell -pa "$BEAMS" -sname "$1@localhost" \
    -start_epmd false -kernel inet_dist_use_interface '{127,0,0,1}' \
    -kernel logger '[{handler, default, logger_std_h, #{config => #{type => standard_error}}}]' "${@:2}"
SCRIPT
cat > bin/start_peer <<'SCRIPT'
#!/bin/bash
RUNTIME=$PEER_RUNTIME exec start_node "$@" -eval 'io:format("ready~n"), io:get_line(""), halt().'
SCRIPT
chmod +x bin/*

# `every_way FLAG...` runs the case's main/1 as one@localhost three times: on the runtime under test
# with its peers on OTP, then the other way round, and then with all on the runtime under test.
every_way() {
    one_way connector "$EXEC" "" "$@"
    one_way acceptor "" "$EXEC" "$@"
    one_way both "$EXEC" "$EXEC" "$@"
}

one_way() (
    echo "== as $1"
    mkdir "$1" && cd "$1" || exit
    RUNTIME=$2 PEER_RUNTIME=$3 start_node one "${@:4}" -run "$(basename "$0" .sh)" main "$1" -s erlang halt || exit
    while epmd -names | grep -q '^name '; do sleep 0.02; done
)
