%% However few descriptors are left, the lowest ones too, a command either runs or raises an error.
%% clause-only: OTP starts children from a helper program, which has descriptors of its own
-module(last_descriptors).
-export([main/1]).

main(_) ->
    Lowest = [open(), open()],
    First = run(),
    Files = Lowest ++ exhaust(),
    Outcomes = [begin ok = file:close(File), run() end || File <- lists:sublist(Files, 8)],
    io:format("~p~n", [lists:usort([First | Outcomes])]).

exhaust() ->
    case open() of
        emfile -> [];
        File -> [File | exhaust()]
    end.

open() ->
    element(2, file:open("/dev/null", [read, raw])).

run() ->
    try os:cmd("echo ran") catch error:Reason -> Reason end.
