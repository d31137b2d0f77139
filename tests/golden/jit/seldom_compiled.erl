%% Operations that native code leaves to a helper, and that few programs make hot. Each runs until it is compiled.
-module(seldom_compiled).
-export([main/1]).
-compile(nowarn_deprecated_function).

-define(LONG, "a literal that is too long to be compared inline: ").

main(_) ->
    show(long_prefix, fun long_prefix/1, [<<?LONG "rest">>, <<?LONG>>, <<"a literal that is too short">>, no_binary]),
    show(raise_again, fun raise_again/1, [error, exit, throw, no_class]),
    show(utf16, fun utf16/1, [<<16#D7FF:16>>, <<16#D800:16, 16#DC00:16>>, <<16#DBFF:16, 16#DFFF:16>>,
                              <<16#DC00:16, 16#DC00:16>>, <<16#D800:16, 16#E000:16>>, <<16#D800:16>>]),
    show(phash, fun(Term) -> erlang:phash(Term, 1 bsl 32) end, [0, -1, 1 bsl 64, #{}, #{key => [value]}]).

show(Name, Fun, Inputs) ->
    [Results] = lists:usort([lists:map(Fun, Inputs) || _ <- lists:seq(1, 300)]),
    io:format("~s: ~w~n", [Name, Results]).

long_prefix(<<?LONG, Rest/binary>>) -> Rest;
long_prefix(_) -> other.

raise_again(Class) ->
    try
        try throw(first) catch _:_:Trace -> erlang:raise(Class, second, Trace) end
    catch
        Caught:Reason -> {Caught, Reason}
    end.

utf16(<<Character/utf16>> = Bytes) -> {Character, <<Character/utf16>> =:= Bytes};
utf16(_) -> invalid.
