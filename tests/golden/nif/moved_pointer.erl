%% A library may move a binary's data pointer as it writes, as fast_tls does through OpenSSL's encoder.
%% clause-only: OTP 25 does the same, and OTP 29 reads past the end
-module(moved_pointer).
-export([main/1, counting/1]).

main(_) ->
    ok = erlang:load_nif("./library", 0),
    [io:format("~w bytes: ~w~n", [Size, counting(Size) =:= << <<Byte>> || Byte <- lists:seq(0, Size - 1) >>])
     || Size <- [65, 900]].

counting(_Size) -> erlang:nif_error(not_loaded).
