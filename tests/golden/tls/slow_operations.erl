%% Operations that take minutes hold no scheduler, and their callers can be killed.
%% clause-only: OTP's dirty schedulers would all be taken
-module(slow_operations).
-export([main/1]).

main(_) ->
    Huge = (1 bsl 200000) - 1,
    Slow = [{generate_key, [rsa, {16384, 65537}]}, {pbkdf2_hmac, [sha512, <<"secret">>, <<"salt">>, 1 bsl 30, 64]},
            {mod_pow, [3, Huge - 2, Huge]}],
    [io:format("~w: ~w~n", [Name, killed_while_waiting(Name, Arguments)]) || {Name, Arguments} <- Slow],
    Key = crypto:pbkdf2_hmac(sha, <<"password">>, <<"salt">>, 4096, 20),
    io:format("slow work still answers: ~s~n", [binary:encode_hex(Key)]).

killed_while_waiting(Name, Arguments) ->
    {Caller, Monitor} = spawn_monitor(crypto, Name, Arguments),
    await_waiting(Caller),
    exit(Caller, kill),
    receive {'DOWN', Monitor, _, _, Reason} -> Reason end.

await_waiting(Pid) ->
    case process_info(Pid, status) of
        {status, waiting} -> ok;
        {status, _} -> timer:sleep(1), await_waiting(Pid)
    end.
