%% Options, lists of requests, bad requests and ANSI codes on the standard devices.
%% otp: 29
-module(stdio_requests).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    ok = io:setopts([{encoding, unicode}]),
    show("options", io:getopts()),
    show("of standard_error", io:getopts(standard_error)),
    show("no terminal", {io:columns(), io:rows(standard_error), io:get_password()}),
    show("bad options", [io:setopts([colour]), io:setopts([{encoding, utf16}]), io:setopts(standard_error, [binary])]),
    show("bad requests", [io:request(dance), io:get_line(standard_error, "")]),
    show("bad text", [attempt(fun() -> io:put_chars(Text) end) || Text <- [<<255>>, [atom], [16#d800]]]),
    show("list", io:requests([{put_chars, unicode, "one "}, {format, "~b~n", [2]}])),
    show("user", group_leader() =:= whereis(user)),
    io_ansi:fwrite([red, "stripped~n"]),
    io_ansi:fwrite(["forced ", bold, "text~n"], [], [{enabled, true}, {reset, false}]),
    ok = io:setopts([{encoding, latin1}]),
    io:format("escaped: ~ts~n", [[$a, 1000]]),
    show("standard_error follows", lists:keyfind(encoding, 1, io:getopts(standard_error))),
    ok = io:setopts([unicode]),
    show("and back", lists:keyfind(encoding, 1, io:getopts(standard_error))),
    ok = io:setopts(standard_error, [latin1]),
    show("but does not lead", lists:keyfind(encoding, 1, io:getopts())).
