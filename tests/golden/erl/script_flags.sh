# Runs the scripts that the program writes with the runtime under test: escript or clause-vm.
runtime=$(awk '/^exec/ {print $2}' "${PROGRAM#sh }")
export XDG_CACHE_HOME=$PWD/cache
$PROGRAM || exit
ERL_AFLAGS='-from "a variable" -eval "io:put_chars([97, 10])"' ERL_FLAGS='-from flags -eval halt(9)' \
    ERL_ZFLAGS='-from last' "$runtime" order +S -x
for script in settings services patched; do "$runtime" $script; done
for script in refused?; do
    "$runtime" "$script" > output 2>&1
    echo "$script: $?, ran: $(grep -c '^ran' output)"
done
