mkdir served
cat > far.erl <<'SOURCE'
-module(far).
-export([main/0]).
main() ->
    io:format("~p~n", [[code:which(far), erl_prim_loader:list_dir("/only/there"), erl_prim_loader:get_cwd(),
                        erl_prim_loader:list_dir("/only/there/not"), filelib:is_dir("/only/there")]]).
SOURCE
erlc -o served far.erl

coproc server { erl -noshell -pa "$BEAMS" -eval 'boot_server:main([])'; }
read -r address <&"${server[0]}"
$EXEC erl -noshell -loader inet -hosts "$address" -pa /only/there -s far main -s erlang halt
echo >&"${server[1]}"
wait
