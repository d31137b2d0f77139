# Runs the script that the program writes with the runtime under test: escript or clause-vm.
runtime=$(awk '/^exec/ {print $2}' "${PROGRAM#sh }")
export XDG_CACHE_HOME=$PWD/cache
$PROGRAM || exit
"$runtime" tool files
"$runtime" archive_layouts.bat header

