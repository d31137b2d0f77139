%% These options make OTP 25's compiler emit the instructions of OTP 22, as found in libraries that were built then.
%% Later compilers refuse them.
-module(older_instructions).
-if(?OTP_RELEASE =:= 25).
-compile([no_bs_create_bin, no_make_fun3, no_init_yregs, no_bsm4, no_swap, no_shared_fun_wrappers]).
-endif.
-export([main/1, id/1]).

main(_) ->
    Size = ?MODULE:id(12),
    Binary = ?MODULE:id(<<"xyz">>),
    Code = ?MODULE:id(16#1F600),
    show(fun() -> <<"head", Size:Size/little, Binary/binary, Size:32/float, 1:4>> end),
    show(fun() -> <<Code/utf8, Code/utf16-little, Code/utf32, Binary:2/binary>> end),
    show(fun() -> <<Binary/binary, Size, "tail">> end),
    show(fun() -> <<Binary/bits, Size:3>> end),
    show(fun() -> <<<<(Byte + 1):Size>> || <<Byte>> <= Binary>> end),
    show(fun() -> <<1:(Size - 20)>> end),
    show(fun() -> <<Binary/utf8>> end),
    show(fun() -> <<Size/binary, 1>> end),
    show(fun() -> <<1, Binary:Size/binary>> end),
    show(fun() -> [in_guard(Value, Size) || Value <- [1, 2, atom]] end),
    show(fun() -> Size / 5 * Size - 0.5 end),
    show(fun() -> Size / (Size - 12.0) end).

in_guard(Value, Size) when <<Value:Size, 0:4>> =:= <<0, 16>> -> yes;
in_guard(_, _) -> no.

id(Value) -> Value.

show(Fun) ->
    io:format("~w~n", [try Fun() catch error:Reason -> {error, Reason} end]).
