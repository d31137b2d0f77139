%% A folder is listed in the system's order, OTP's full version can be read, and no shell owns the terminal.
%% otp: 28
%% no-windows: it compares with ls
-module(as_the_system_has_it).
-export([main/1]).

main(_) ->
    [ok = file:write_file([Letter], "") || Letter <- "clause"],
    io:format("order: ~p~n", [file:list_dir(".") =:= {ok, string:lexemes(os:cmd("ls -U -A"), "\n")}]),
    Release = erlang:system_info(otp_release),
    {ok, Version} = file:read_file(filename:join([code:root_dir(), "releases", Release, "OTP_VERSION"])),
    io:format("version: ~p~n", [lists:prefix(Release ++ ".", binary_to_list(Version))]),
    io:format("shell: ~p~n", [shell:whereis()]),
    io:format("modes: ~p~n", [[shell:start_interactive({noshell, Mode}) || Mode <- [cooked, raw]]]).
