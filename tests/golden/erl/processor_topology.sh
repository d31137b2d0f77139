run() { $EXEC erl -noshell -pa "$BEAMS" "$@"; }

for topology in L0 L1-0c0-1p0 L0,2t0-1c0p0n0:L1,3t0-1c0p1n1 L0-1c0-1n0-1p0 \
    L0-1c0-1p0n0:L2c0n1p1:L3c0n2p1:L4-5c0-1p2n3 L0-1c0-1p0n0:L2-3c0-1n1p1; do
    run +sct "$topology" -s processor_topology topology
done
for topology in L0-1 L0c0:L0c1 L0-2c0-1 L0c0t0 c0 ''; do
    run +sct "$topology" -s init stop > /dev/null 2>&1
    echo "$topology: $?"
done
run +ssrct -eval 'io:format("+ssrct: ~w~n", [erlang:system_info(cpu_topology)]), halt().'
