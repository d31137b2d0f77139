. "$(dirname "$0")/cluster.bash"
certify() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "$@" 2> /dev/null; }
certify -subj /CN=authority -keyout ca.key -out ca.pem
certify -subj /CN=localhost -keyout node.key -out node.pem -CA ca.pem -CAkey ca.key \
    -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE
common='{certfile, "../node.pem"}, {keyfile, "../node.key"}, {cacertfile, "../ca.pem"}, {verify, verify_peer}'
echo "[{server, [$common, {fail_if_no_peer_cert, true}]}, {client, [$common]}]." > tls.conf
# Under a sanitizer, compiling ssl for the first handshake takes longer than the default of 7 seconds.
echo '-proto_dist inet_tls -ssl_dist_optfile ../tls.conf -kernel net_setuptime 120' > tls.args
every_way -args_file ../tls.args
