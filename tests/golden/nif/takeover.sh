. "$(dirname "$0")/build.bash"
build_nif one -DVERSION=1
build_nif two -DVERSION=2
cat > plugin.erl <<'SOURCE'
-module(plugin).
-export([load/2, new/0, ask/2]).

load(Path, Info) -> erlang:load_nif(Path, Info).
new() -> erlang:nif_error(not_loaded).
ask(_, _) -> erlang:nif_error(not_loaded).
SOURCE
erlc plugin.erl
$PROGRAM
