export HOME=$PWD XDG_CONFIG_HOME=$PWD
run() { $EXEC erl -pa "$BEAMS" "$@"; }

ERL_FLAGS='-late flag' run -S ways_to_start main -x +S -- -extra 'two words'
echo '[{kernel, [{shop, lund}]}].' |
    run -configfd 0 -eval 'io:write(application:get_env(kernel, shop)), io:nl(), halt()'
run -noinput -kernel shop oslo -eval 'code:load_file(ways_to_start)' -run ways_to_start main twice

mkfifo answer
run -detached -run ways_to_start main detached
cat answer

echo '-module(made).' > made.erl
run -make
ls made.*

printf '%s\n' 'io:put_chars("from .erlang\n").' > .erlang
run -noshell -s init stop
run -noshell -boot no_dot_erlang -s init stop
